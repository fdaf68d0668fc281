// The service words its messages for the command line and the API. These are the pages' own words.
import {capitalised, number} from './format.js';

// What the forms call each option.
export const LABELS = {
  every: 'Repeat', at: 'Time of day', protocol: 'Read it as', source: 'Keep it under the name',
  scope: 'Hosts to follow', depth: 'Depth', max_documents: 'Documents',
  max_per_site: 'Documents per site', delay: 'Pause in seconds', pages: 'Follow web pages',
  page_depth: 'Web pages in a row',
};

function labelOf(written, option) {
  const label = LABELS[option.toLowerCase().replace(/-/g, '_')];
  return label ? `“${label}”` : written;
}

const REWORDINGS = [
  [/--allow or (\[fetch\] allow)/, '$1 in the settings'],
  [/; force imports what is whole/, ''],
  [/refresh fetches single/, '“Fetch” takes single'],
  [/^(\w+)(?=: | must )/, labelOf],
  [/\b(from|to|all) (\d{4,})\b/g, (whole, word, digits) => `${word} ${number(Number(digits))}`],
  [/^scope(?= ")/i, 'The host'],
  [/\B--([a-z-]+)/g, labelOf],
];

export const inPageWords = message => capitalised(
  REWORDINGS.reduce((words, [pattern, rewording]) => words.replace(pattern, rewording), message));

const UNITS = {s: 'second', m: 'minute', h: 'hour', d: 'day', w: 'week'};

// A schedule such as {every: '2d', at: '03:00'} as "every 2 days at 03:00".
export function scheduleWords({every, at}) {
  const [, amount, unit] = /^(\d+)([smhdw])$/.exec(every === '7d' ? '1w' : every) || [];
  const period = amount === '1' ? UNITS[unit] : amount ? `${amount} ${UNITS[unit]}s` : every;
  return `every ${period}${at ? ` at ${at}` : ''}`;
}

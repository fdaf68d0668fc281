// A facet of numbers or dates: its histogram, and the fields for its two ends.
import {columnChart} from './charts.js';
import {field, form, h} from './dom.js';
import {count} from './format.js';
import {changed, go} from './place.js';
import {edited, narrowed, parsed, pieces} from './query.js';
import {locale, plainNumber, plainYear} from './values.js';

const MAX_GAP = 64;

// {low, high, isYears} for a facet's value that is a range: 10..<20, or 1950..1959 of years.
export function rangeOf({value, clause}) {
  const found = /^(-?\d[\d.e+-]*?)\.\.(<?)(-?\d[\d.e+-]*)$/.exec(value);
  return found && clause.endsWith(`:${value})`) &&
    {low: found[1], high: found[3], isYears: !found[2]};
}

const plainEnd = (end, {isYears}) => (isYears ? plainYear(end) : plainNumber(end) || end);

// An axis has little room.
const shortEnd = (end, range) => (Math.abs(end) < 1e9 ? plainEnd(end, range) :
  Number(end).toLocaleString(locale(), {notation: 'compact', maximumSignificantDigits: 4}));

export function rangeLabel(range) {
  const [low, high] = [plainEnd(range.low, range), plainEnd(range.high, range)];
  return low === high ? low : `${low} to ${range.isYears ? '' : 'under '}${high}`;
}

// Empty ranges are not sent, but need their room on the axis.
function emptyBetween(before, after) {
  const width = before.high - before.low + (before.isYears ? 1 : 0);
  const length = Math.min(Math.round((after.low - before.low) / width) - 1, MAX_GAP);
  return Array.from({length}, (none, index) =>
    ({value: 0, tick: plainEnd(String(Number(before.low) + (index + 1) * width), before)}));
}

// A bar was counted among the matches, so its clause joins those that are there.
export function histogram(q, {title, values}) {
  const ranges = values.filter(rangeOf).map(value => Object.assign(rangeOf(value), value));
  const bars = ranges.flatMap((range, index) => [
    ...(index ? emptyBetween(ranges[index - 1], range) : []),
    {
      value: range.count,
      tick: shortEnd(range.low, range),
      label: `${rangeLabel(range)}: ${count(range.count, 'result')}`,
      href: changed({q: narrowed(q, range.clause)}),
    },
  ]);
  const last = ranges[ranges.length - 1];
  return columnChart(title, bars, bars[0].tick, shortEnd(last.high, last));
}

// The ends that a piece of a query sets, each as {sign, value}; null unless it is a range.
export function endsIn(piece) {
  const {name, sign, value} = parsed(piece) || {};
  const [, low, under, high] = (sign === ':' && /^([^"<(]+?)\.\.(<?)(.+)$/.exec(value)) || [];
  if (low) return {name, low: {sign: '>=', value: low}, high: {sign: under || '<=', value: high}};
  return /^[<>]/.test(sign) ? {name, [sign[0] === '>' ? 'low' : 'high']: {sign, value}} : null;
}

function rangeClauses(name, low, high) {
  if (low.value && high.value && low.sign === '>=') {
    return [`(${name}:${low.value}..${high.sign === '<' ? '<' : ''}${high.value})`];
  }
  return [low, high].filter(end => end.value).map(end => `(${name}${end.sign}${end.value})`);
}

// The fields start with the query's own ends, and what they then hold replaces those.
export function rangeForm(q, {name, values}) {
  const isOwn = piece => Boolean(endsIn(piece)) && endsIn(piece).name === name;
  const ends = Object.assign({low: {}, high: {}}, ...pieces(q).filter(isOwn).map(endsIn));
  const ranges = values.map(rangeOf).filter(Boolean);
  function set(typed) {
    const end = (side, sign) =>
      (typed[side] === ends[side].value ? ends[side] : {sign, value: typed[side].trim()});
    go(changed({q: edited(q, isOwn, ...rangeClauses(name, end('low', '>='), end('high', '<=')))}));
  }
  const input = (side, range) => h('input',
    {name: side, value: ends[side].value, placeholder: range[side], autocomplete: 'off'});
  return form('form.range', set, field('From', input('low', ranges[0])),
    field('To', input('high', ranges[ranges.length - 1])), h('button.plain', 'Set'));
}

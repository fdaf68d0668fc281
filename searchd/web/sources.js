// The operator's list of sources, with those that need a person first.
import {actionButton, perform} from './asking.js';
import {field, form, h, text} from './dom.js';
import {capitalised, count, moment} from './format.js';
import {causeOf, reviewHeld} from './held.js';
import {badge} from './history.js';
import {documentAddress} from './links.js';
import {managedList, remark, row} from './rows.js';
import {canFetch, changeSchedule, fetchAgain, remove, removeSources} from './upkeep.js';
import {scheduleWords} from './wording.js';

const BUTTONS_IN_A_ROW = 3;
const STATES = ['held', 'failing', 'scheduled', 'unscheduled', 'harvested', 'incomplete',
  'reverted'];

function review(sources) {
  const urls = new Set(sources.map(({url}) => url));
  return reviewHeld(({url}) => urls.has(url));
}

const ACTIONS = [
  {label: 'Review', suits: ({trouble}) => trouble === 'held', act: review},
  {label: 'Fetch', suits: canFetch, act: fetchAgain},
  {label: 'Schedule', suits: ({refreshed}) => refreshed, act: changeSchedule},
  {label: 'Delete', suits: () => true, act: removeSources},
];

// A button outlasts what it was drawn from, so its key holds what its action reads.
export const sourceButtons = source => ACTIONS.filter(({suits}) => suits(source))
  .map(({label, act}) => {
    const button = actionButton(label, () => act([source]), source.url);
    button.dataset.key = [label, source.every, source.at, source.fetched_from].join();
    return button;
  });

export const sourceBadges = source => [source.trouble || source.stale && 'stale',
  source.incomplete && 'incomplete', source.reverted && 'reverted'].filter(Boolean).map(badge);

export const sourceSchedule = source => source.every &&
  `${capitalised(scheduleWords(source))}${source.due ? `, next on ${moment(source.due)}` : ''}`;

export const sourceCause = source => (source.trouble || source.stale) &&
  remark(causeOf(source), 'cause');

export function sourceRow(source, choice, ...more) {
  const {url, quads, history: [last], last_success: success, updated} = source;
  const traits = [source.harvested && 'Harvested', sourceSchedule(source),
    last && last.skipped > 0 && `${count(last.skipped, 'line')} skipped`].filter(Boolean);
  const time = success || updated;
  return row({
    key: url, choice, buttons: sourceButtons(source).slice(0, BUTTONS_IN_A_ROW),
    title: [sourceBadges(source), h('a', {href: documentAddress(url)}, text(url))],
    notes: [sourceCause(source), traits.length > 0 && h('p.note', traits.join(' · ')), more],
    facts: [h('p', count(quads, 'statement')),
      h('p.note', time ? `As of ${moment(time)}` : 'Never imported')],
  });
}

function prefixForm() {
  const submit = ({prefix}) => perform(() => remove({prefix: prefix.trim()},
    ['Everything at or under ', text(prefix)]));
  return h('details.aside', h('summary', 'Delete everything under an address'),
    form('form.fields', submit,
      field('Address or folder', h('input', {name: 'prefix', required: true, spellcheck: 'false'})),
      h('button.danger', 'Delete…')));
}

const LIST = {
  noun: 'source', keyOf: ({url}) => url, draw: sourceRow, actions: ACTIONS,
  fixed: {troubled_first: true},
  menus: {state: ['Any state', STATES.map(state => [state, capitalised(state)])]},
};

export const sourcesTab = async (place, signal) =>
  [await managedList(LIST, place, signal), prefixForm()];

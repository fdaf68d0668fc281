// The operator's lists: their rows, and a whole list with its filters, pages and selection.
import {actionButton} from './asking.js';
import {button, form, h, menu, text} from './dom.js';
import {count, distinct, number} from './format.js';
import {liveRegion, redraw} from './live.js';
import {changed, go} from './place.js';
import {look, lookAtAll} from './service.js';
import {inPageWords} from './wording.js';

export const PAGE = 25;
const NAMED = 10;
const MOST_SELECTED = 10000;
const WHOLE_PAGE = 'page'; // no item has this key

export const row = ({key, choice, title, notes, facts, buttons}) => h('li', {'data-key': key},
  choice, h('div.what', h('p.name', title), notes), h('div.sizes', facts),
  h('div.buttons', buttons));

export const rows = items => h('ul.rows', items);

// For a question about many things.
export const firstNamed = (items, draw) => h('ul.named',
  items.slice(0, NAMED).map(item => h('li', draw(item))),
  items.length > NAMED && h('li', `and ${count(items.length - NAMED, 'other')}`));

export const remark = (message, kind = 'note') =>
  message && h(`p.${kind}`, text(inPageWords(message)));

export function pager(offset, shown, total) {
  const link = (label, to) => h('a.plain', {href: changed({offset: to || ''})}, label);
  const last = Math.max(Math.ceil(total / PAGE) - 1, 0) * PAGE;
  return (offset > 0 || total > PAGE) && h('nav.pager', {'aria-label': 'Pages of the list'},
    offset > 0 && [link('First', 0), link('Previous', Math.min(Math.max(offset - PAGE, 0), last))],
    shown > 0 && h('span', `${number(offset + 1)}–${number(offset + shown)} of ${number(total)}`),
    offset < last && [link('Next', offset + PAGE), link('Last', last)]);
}

export const offsetOf = place => Math.max(parseInt(place.offset, 10) || 0, 0);

function filterForm({noun, menus}, place) {
  const element = form('form.filters', ({contains}) => go(changed({contains: contains.trim()})),
    h('input', {name: 'contains', type: 'search', value: place.contains,
      placeholder: 'Part of an address', 'aria-label': `Part of a ${noun}’s address`}),
    h('button.plain', 'Filter'),
    Object.entries(menus).map(([name, [label, options]]) =>
      menu(label, options, value => go(changed({[name]: value})), place[name])));
  element.dataset.stays = 'filters';
  return element;
}

// The chosen items, which stay chosen if newer ones push them off the page, and their actions.
function selection({noun, keyOf, actions}, loadAll) {
  const chosen = new Map();
  const bar = h('div.bulk', {role: 'group', 'aria-label': `The selected ${noun}s`, tabindex: -1});
  let page = {items: [], total: 0};

  function choose(items, isChosen) {
    for (const item of items) chosen[isChosen ? 'set' : 'delete'](keyOf(item), item);
    show();
  }
  const box = (label, key, itemsOf) => h('input', {type: 'checkbox', 'aria-label': label,
    'data-choice': key, onchange: event => choose(itemsOf(), event.target.checked)});
  const clear = () => choose([...chosen.values()], false);
  const suited = suits => [...chosen.values()].filter(suits);
  const actOn = (suits, act) => async () => {
    const words = await act(suited(suits));
    if (words) clear();
    return words;
  };

  function show() {
    const {items, total} = page;
    redraw(bar, total > 0 && [box('Select this page', WHOLE_PAGE, () => page.items),
      h('span', chosen.size ? `${number(chosen.size)} selected` : count(total, noun)),
      chosen.size > 0 && [chosen.size < total && total <= MOST_SELECTED &&
        actionButton(`Select all ${number(total)}`, async () => choose(await loadAll(), true), '',
          'quiet'),
      button('Clear', clear, 'quiet'),
      h('span.buttons', actions.filter(({suits}) => suited(suits).length)
        .map(({label, suits, act}) =>
          actionButton(`${label} ${number(suited(suits).length)}`, actOn(suits, act))))]]);
    for (const input of (bar.parentNode || bar).querySelectorAll('[data-choice]')) {
      const {choice} = input.dataset;
      input.checked = choice !== WHOLE_PAGE ? chosen.has(choice) :
        items.length > 0 && items.every(item => chosen.has(keyOf(item)));
    }
  }

  function follow(items, total) {
    page = {items, total};
    for (const item of items) if (chosen.has(keyOf(item))) chosen.set(keyOf(item), item);
    queueMicrotask(show); // once the rows are in place
  }
  const boxFor = key =>
    box(`Select ${noun} ${key}`, key, () => page.items.filter(item => keyOf(item) === key));
  return {bar, follow, boxFor};
}

// `kind` has the list's `noun`, whose plural is its route; `menus` and `fixed`, for that route's
// parameters; keyOf(item); draw(item, checkbox); and `actions`, each {label, suits, act}. If it has
// urgent(signal), what that gives leads the first page.
export async function managedList(kind, place, signal) {
  const path = `${kind.noun}s`;
  const names = ['contains', ...Object.keys(kind.menus)];
  const filters = Object.assign(Object.fromEntries(names.map(name => [name, place[name]])),
    kind.fixed);
  const offset = offsetOf(place);
  const {bar, follow, boxFor} = selection(kind, () => lookAtAll(path, filters));
  const isFiltered = names.some(name => place[name]);
  const nothing = isFiltered ? `No ${kind.noun} matches.` : `There are no ${path} yet.`;
  function draw([{[path]: page, total}, urgent]) {
    const items = distinct([...urgent, ...page], kind.keyOf);
    follow(items, total);
    return [items.length > 0 && rows(items.map(item => kind.draw(item, boxFor(kind.keyOf(item))))),
      !total && h('p.nothing', nothing), pager(offset, page.length, total)];
  }
  const load = () => Promise.all([look(path, Object.assign({offset, limit: PAGE}, filters), signal),
    kind.urgent && !isFiltered && !offset ? kind.urgent(signal) : []]);
  return [filterForm(kind, place), h('div', bar, await liveRegion(load, draw, signal))];
}

// The search box, an ARIA combobox over /suggest.
import {read} from './api.js';
import {h, replace, svg, text} from './dom.js';
import {countBy, valueLabel} from './facets.js';
import {bareIri, count, distinct} from './format.js';
import {entityAddress, hitsAt} from './links.js';
import {address, go, here} from './place.js';
import {listed, pieces} from './query.js';
import {rangeOf} from './ranges.js';

const SHOWN = 8;

const input = h('input', {
  id: 'q', name: 'q', type: 'text', role: 'combobox', dir: 'auto', autocomplete: 'off',
  autocapitalize: 'off', spellcheck: 'false', enterkeyhint: 'search',
  placeholder: 'A name, a kind of thing, a fact',
  'aria-label': 'Search', 'aria-autocomplete': 'list', 'aria-controls': 'suggestions',
  'aria-expanded': 'false', oninput: suggest, onkeydown, onblur: close,
});
const list = h('ul', {
  id: 'suggestions', role: 'listbox', 'aria-label': 'Suggestions', hidden: true,
  onmousedown: event => event.preventDefault(), // the input keeps the focus
});
let suggestions = [];
let active = -1;
let pending = new AbortController();

function highlight(index) {
  active = index;
  [...list.children].forEach((option, at) => option.setAttribute('aria-selected', at === index));
  if (index < 0) input.removeAttribute('aria-activedescendant');
  else input.setAttribute('aria-activedescendant', `suggestion-${index}`);
}

function offer(found) {
  suggestions = found;
  replace(list, found.map((suggestion, index) =>
    h('li', {id: `suggestion-${index}`, role: 'option', onclick: () => accept(suggestion)},
      text(suggestion.text), h('small', text(suggestion.hint)))));
  list.hidden = !found.length;
  input.setAttribute('aria-expanded', !list.hidden);
  highlight(-1);
}

function close() {
  pending.abort();
  offer([]);
}

// Namesakes are told apart by a type, or else by their IRIs, and each leads to its own page.
async function withHints(all, signal) {
  const namesakesOf = one =>
    all.filter(other => other !== one && other.kind === 'entity' && other.query === one.query);
  const doubtful = all.filter(one => one.kind === 'entity' && namesakesOf(one).length);
  const hits = await hitsAt(doubtful.map(({iri}) => iri), signal);
  const typesOf = ({iri}) => hits.filter(hit => hit.iri === iri).flatMap(hit => hit.types)
    .map(({label}) => label.toLowerCase());
  return all.map(one => {
    if (!doubtful.includes(one) || one.query !== one.text) {
      return Object.assign({hint: one.read_as || (one.kind === 'entity' ? '' : one.kind)}, one);
    }
    const shared = namesakesOf(one).flatMap(typesOf);
    const hint = typesOf(one).find(type => !shared.includes(type)) || bareIri(one.iri);
    return Object.assign({hint, href: entityAddress(one.iri)}, one);
  });
}

// In an unfinished clause, the commonest values that start as typed.
async function valuesFor(typed, signal) {
  const [, before, name, start] = /^([^]*)\(([^():<>="]+):\s*([^():<>="]*)$/.exec(typed) || [];
  if (!name || name === 'type') return [];
  const q = `${before} (${name}:${start.trim()}*)`;
  const counted = await countBy({q, relax: false}, [name.trim()], 5 * SHOWN, signal)
    .catch(() => ({}));
  const last = start.trim().split(' ').pop().toLowerCase();
  return (counted[name.trim()] || [])
    .filter(value => !rangeOf(value) && value.label.toLowerCase().includes(last)).map(value => ({
      text: valueLabel(value), query: before + value.clause, hint: count(value.count, 'result'),
    }));
}

async function suggestionsFor(q, signal) {
  const [{suggestions: names}, values] =
    await Promise.all([read('suggest', {q, limit: SHOWN}, signal), valuesFor(q, signal)]);
  const isNew = ({text: shown}) => values.every(value => value.text !== shown);
  const all = [...values, ...await withHints(names.filter(isNew), signal)];
  return distinct(all, ({text: shown, hint}) => `${shown} ${hint}`).slice(0, SHOWN);
}

function suggest() {
  if (!input.value.trim()) return close();
  highlight(-1);
  pending.abort();
  pending = new AbortController();
  const {signal} = pending;
  suggestionsFor(input.value, signal).catch(() => []).then(found => signal.aborted || offer(found));
}

// The sort, columns and facets of this page, as far as the new query's matches have them.
async function stillApplying(q, {sort = '', columns, by, when}) {
  const key = sort.replace(/^-/, '');
  const names = [...new Set([key, when, ...listed(columns), ...listed(by)])].filter(Boolean);
  const applying = await Promise.all(names.map(name => (name === 'distance' ?
    /near/.test(q) : countBy({q}, [name], 1).then(found => found[name].length, () => false))));
  const applies = name => applying[names.indexOf(name)];
  const kept = list => listed(list).filter(applies).join();
  return {sort: applies(key) ? sort : '', when: kept(when), columns: kept(columns), by: kept(by)};
}

// A query that keeps a piece of the last one is an edit of it. Any other starts afresh.
async function search() {
  close();
  const [q, place] = [input.value.trim(), here()];
  const isEdit = pieces(place.q || '').some(piece => pieces(q).includes(piece)) ||
    (place.q === '*' && /^\*|^\(/.test(q));
  if (!isEdit) return go(address({q, view: q && place.view === 'table' ? 'table' : ''}));
  const isArranged = place.sort || place.columns || place.by || place.when;
  const kept = isArranged ? await stillApplying(q, place) : {};
  go(address(Object.assign({q, about: place.about, view: place.view}, kept)));
}

// A property still needs its value.
function accept({query, kind, href}) {
  input.value = query;
  if (href) go(href);
  else if (kind === 'property') suggest();
  else search();
}

function onkeydown(event) {
  const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
  const places = suggestions.length + 1;
  if (event.isComposing) return;
  if (step) pending.abort(); // a late answer must not move the choice
  if (step && list.hidden) suggest();
  else if (step) highlight((active + 1 + step + places) % places - 1);
  else if (event.key === 'Enter' && active >= 0) accept(suggestions[active]);
  else if (event.key === 'Escape') close();
  else return;
  event.preventDefault();
}

function onsubmit(event) {
  event.preventDefault();
  search();
}

document.addEventListener('keydown', event => {
  if (event.key !== '/' || event.ctrlKey || event.metaKey) return;
  if (event.target.matches('input, textarea, select')) return;
  event.preventDefault();
  input.focus();
  input.select();
});

export const searchBox = h('form.box', {role: 'search', onsubmit}, input,
  h('button', {'aria-label': 'Run the search'},
    svg('svg', {viewBox: '0 0 20 20', 'aria-hidden': 'true'},
      svg('circle', {cx: 8.5, cy: 8.5, r: 5.5}), svg('path', {d: 'm13 13 4.5 4.5'}))),
  list);

export function setQuery(query) {
  input.value = query;
  close();
}

export function focusBox(caret = input.value.length) {
  input.focus();
  input.setSelectionRange(caret, caret);
}

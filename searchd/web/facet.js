// One facet in full: every value, to search through, and the way on to the values' own properties.
import {downloadAttributes, read} from './api.js';
import {button, field, h, later, menu, replace} from './dom.js';
import {countBy, namesIn, titleOf, valueItem, valueLabel} from './facets.js';
import {count, number} from './format.js';
import {queryLink} from './links.js';
import {changed, go, remember} from './place.js';
import {listed, narrowed} from './query.js';

const MOST_VALUES = 10000;
const PAGE = 150;
const SAMPLED_LINKS = 20;

const folded = words => words.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

function valueList(q, values, ...controls) {
  const state = Object.assign({typed: '', byName: false, shown: PAGE}, (history.state || {}).facet);
  const [list, status] = [h('ul.every-value'), h('p.note', {role: 'status'})];
  const more = button('Show more', () => {
    const next = state.shown;
    draw({shown: next + PAGE});
    list.children[next].firstChild.focus();
  });
  const all = values.map(value => Object.assign({words: folded(valueLabel(value))}, value));
  function draw(changes) {
    remember({facet: Object.assign(state, changes)});
    const wanted = folded(state.typed).split(/\s+/);
    const found = all.filter(({words}) => wanted.every(word => words.includes(word)));
    if (state.byName) found.sort((a, b) => a.words.localeCompare(b.words, 'en', {numeric: true}));
    replace(list, found.slice(0, state.shown).map(value =>
      valueItem(q, value, changed({facet: '', q: narrowed(q, value.clause)}))));
    replace(status, count(found.length, 'value'),
      values.length >= MOST_VALUES && `, among the ${number(MOST_VALUES)} commonest`);
    more.hidden = found.length <= state.shown;
  }
  draw({});
  const oninput = ({target}) => draw({typed: target.value, shown: PAGE});
  return [
    h('div.finder',
      field('Find a value',
        h('input', {name: 'value', type: 'search', value: state.typed, oninput})),
      menu('Commonest first', [['name', 'By name']], order => draw({byName: Boolean(order)}),
        state.byName && 'name'), controls),
    status, list, h('p', more)];
}

// Where the values are entities, the matches can be counted by what those have in turn.
async function onwardMenu(place, values, signal) {
  const links = values.filter(({value, clause}) => clause.endsWith(`<${value}>)`));
  if (!links.length || place.facet === 'type') return null;
  const q = links.slice(0, SAMPLED_LINKS).map(({value}) => `(iri:<${value}>)`).join(' OR ');
  const {profile} = await read('search', {q, limit: 0, profile: true}, signal);
  const follow = name =>
    go(changed({facet: '', by: [`${place.facet}/${name}`, ...listed(place.by)].join()}));
  return profile.properties.length > 0 &&
    menu('Narrow by their…', [...namesIn(Object.assign(profile, {roles: []}))], follow);
}

export async function view(place, signal) {
  const {q = '*', about, facet: name, lang} = place;
  const values = (await countBy({q, about}, [name], MOST_VALUES, signal))[name] || [];
  const title = titleOf(name, new Map());
  const table = {q, about, lang, facets: name, facet_limit: MOST_VALUES, format: 'csv'};
  return {
    title,
    content: h('div.page.broad', h('h1', title),
      h('p.lead', 'Among the results for ', queryLink(q, changed({facet: ''}))),
      valueList(q, values, later('div', onwardMenu(place, values, signal)),
        h('a.plain', downloadAttributes('search', table, 'counts.csv'), 'CSV'))),
  };
}

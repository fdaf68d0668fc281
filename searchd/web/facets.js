// Counts of the matches, by whatever tells them apart. Choosing a value adds its clause.
import {read} from './api.js';
import {h, menu, problem, text} from './dom.js';
import {bareIri, bareLabel, cut, distinct, grouped, heading, lastPart, number} from './format.js';
import {changed, go} from './place.js';
import {hasClause, listed, parsed, pieces, toggled} from './query.js';
import {endsIn, histogram, rangeForm, rangeLabel, rangeOf} from './ranges.js';
import {onOneLine, plainValue} from './values.js';

const MOST_OFFERED = 8;
const ASKED_VALUES = 20;
const SHOWN_VALUES = 6;
const CODE = /\b(code|id|number)$/i; // its digits are no amount
const LEAST_SHARE = 0.02; // of the matches, for a facet that nobody asked for

// A Map from each name that the matches can be sorted, shown or narrowed by, to its label.
export const namesIn = ({roles, properties}) => new Map([
  ...roles.map(role => [role, role]),
  ...properties.map(({name, label}) => [name, bareLabel(label)]),
].sort(([, a], [, b]) => a.localeCompare(b)));

export const titleOf = (name, names) => heading(names.get(name) ||
  name.replace(/<[^>]*[/#]([^>]+)>|\w+:/g, '$1').replace(/\//g, ' › ')
    .replace(/(?<=[a-z])[A-Z]/g, capital => ` ${capital.toLowerCase()}`));

export const valueLabel = value => (rangeOf(value) ? rangeLabel(rangeOf(value)) :
  onOneLine(plainValue({value: value.label || value.value})));

const siteOf = iri => bareIri(iri).split('/')[0];

// Things of one name each get a `hint`: their site if that is enough, and else more of their IRI.
function tellNamesakesApart(values) {
  const things = values.filter(({value, clause}) => clause.endsWith(`<${value}>)`));
  for (const namesakes of grouped(things, ({label}) => label.toLowerCase()).values()) {
    const hintOf = namesakes.length > 1 && [siteOf, lastPart, bareIri, iri => iri].find(part =>
      distinct(namesakes, ({value}) => part(value)).length === namesakes.length);
    for (const each of hintOf ? namesakes : []) each.hint = hintOf(each.value);
  }
}

export async function countBy(search, names, limit, signal) {
  const asked = Object.assign({}, search, {facets: names.join(), facet_limit: limit, limit: 0});
  const {facets} = await read('search', asked, signal);
  Object.values(facets || {}).forEach(tellNamesakesApart);
  return facets;
}

// What the query already tests comes first, so that a choice stays in sight.
function offeredNames(q, {profile, understood}) {
  const known = namesIn(profile);
  const isUnderstood = piece =>
    understood.some(({clause, properties}) => clause === piece && properties.length);
  const tested = pieces(q).filter(parsed)
    .filter(piece => known.has(parsed(piece).name) || (endsIn(piece) && isUnderstood(piece)));
  const useful = profile.properties.filter(({narrows, label}) => narrows && !CODE.test(label))
    .map(({name}) => name);
  const names = new Set(['type', ...tested.map(piece => parsed(piece).name), ...profile.roles,
    ...useful]);
  return [...[...names].slice(0, MOST_OFFERED + 1), 'site'];
}

export const tellsApart = (values, total) => values.some(value => value.count < total);

// A facet stays for as long as it holds a choice that the reader can change there.
function isWorthShowing(q, total, {name, values}) {
  const covered = values.reduce((sum, value) => sum + value.count, 0);
  const isTested = pieces(q).map(parsed).some(it => it && it.name === name && it.value !== '*');
  return values.some(value => (rangeOf(value) ? isTested : hasClause(q, value.clause))) ||
    (tellsApart(values, total) && (isTested || covered > Math.max(total * LEAST_SHARE, 1)));
}

// Each is {name, title, values}, and has `isAdded` if the reader asked for it.
export async function facetsOf(place, search, survey, signal) {
  const names = namesIn(survey.profile);
  const added = listed(place.by);
  const count = (group, isAdded) => countBy(search, group, ASKED_VALUES, signal).then(
    found => group.map(name => ({name, values: found[name], isAdded})),
    error => group.map(name => ({name, values: [], isAdded, error})));
  const offered = offeredNames(search.q, survey).filter(name => !added.includes(name));
  const [unasked, ...asked] =
    await Promise.all([count(offered, false), ...added.map(name => count([name], true))]);
  const worthy = unasked.filter(facet => isWorthShowing(search.q, survey.total, facet));
  // A role and the property that plays it give the same counts.
  const shown = distinct(worthy, ({values}) => values.map(it => `${it.value} ${it.count}`).join());
  const facets = [...asked.flat(), ...shown];
  for (const facet of facets) facet.title = titleOf(facet.name, names);
  for (const {name, values, error} of unasked) if (!values.length && !error) names.delete(name);
  return {facets, names};
}

export function valueItem(q, value, href = toggled(q, value.clause)) {
  const isChosen = hasClause(q, value.clause);
  return h('li', h('a.facet-value',
    {href, title: value.value, 'data-key': value.clause, 'aria-current': isChosen && 'true'},
    h('span', text(cut(valueLabel(value), 80)), value.hint && h('span.tag', text(value.hint))),
    h('small', number(value.count))));
}

function facetSection(place, facet) {
  const {name, title, values, isAdded, error} = facet;
  const singles = values.filter(value => !rangeOf(value));
  const hasRanges = singles.length < values.length;
  const shown = singles.filter((value, index) =>
    (!hasRanges && index < SHOWN_VALUES) || hasClause(place.q, value.clause));
  const others = listed(place.by).filter(other => other !== name).join();
  return h('section.facet',
    h('h2', text(title), isAdded &&
      h('a.remove', {href: changed({by: others}), 'aria-label': `Remove ${title}`}, '×')),
    h('div', {'data-stays': `facet ${name}`},
      hasRanges && [histogram(place.q, facet), rangeForm(place.q, facet)],
      shown.length > 0 && h('ul', shown.map(value => valueItem(place.q, value)))),
    shown.length < singles.length && h('a.all-values',
      {href: changed({q: place.q, facet: name}), 'aria-label': `All values of ${title}`},
      'All values'),
    !values.length && (error ? problem(error) : h('p.note', 'No result has it.')));
}

export function facetColumn(place, {facets, names}) {
  const unused = [...names].filter(([name]) => facets.every(facet => facet.name !== name));
  const add = name => go(changed({by: [name, ...listed(place.by)].join()}));
  return [unused.length > 0 && h('div', {'data-stays': 'facets'}, menu('Narrow by…', unused, add)),
    facets.map(facet => facetSection(place, facet))];
}

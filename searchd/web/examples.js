// Searches worth trying, made from the facets of the store's main kinds of thing. Each is first put
// in plain words, and those are offered if they find just what its clauses do.
import {read} from './api.js';
import {h, text} from './dom.js';
import {facetsOf} from './facets.js';
import {bareLabel, isTelling} from './format.js';
import {totalOf} from './links.js';
import {address} from './place.js';
import {rangeOf} from './ranges.js';
import {plainYear} from './values.js';

const SURVEYED_KINDS = 3;
const TRIED = 3; // of each sort of example
const CONCEPT = 'http://www.w3.org/2004/02/skos/core#Concept';
const OF_A_CONCEPTS_RECORD = ['creator', 'contributor', 'date', 'created'];

const plural = noun => (/[^sxyh]$/.test(noun) ? `${noun}s` : noun.replace(/([^aeiou])y$/, '$1ies'));

async function surveyed({value, label, clause: q, members = []}, signal) {
  const survey = await read('search', {q, limit: 0, count: 'exact', profile: true}, signal);
  const {facets} = await facetsOf({}, {q}, survey, signal);
  const noun = label.toLowerCase();
  const dull = ['type', 'site', ...(value === CONCEPT ? OF_A_CONCEPTS_RECORD : [])];
  return {members, things: plural(noun), type: q === '*' ? '' : `(type:${noun}) `,
    facets: facets.filter(({name}) => isTelling(name) && !dull.includes(name))};
}

// Each of these gives candidates, as lists of wordings that end with the clauses.
const facts = ({things, type, facets}) => facets.flatMap(({name, values}) =>
  values.slice(0, TRIED).filter(({label}) => isTelling(label)).slice(0, 1).map(({label}) => [
    `${things} ${{creator: 'by', place: 'from'}[name] || `with ${bareLabel(name)}`} ${label}`,
    `${things} in ${label}`, `${type}(${name}:${label})`]));

const amounts = areDates => ({things, type, facets}) => facets.flatMap(({name, values}) => {
  const ranges = values.map(rangeOf).filter(Boolean);
  const {low, isYears} = ranges[Math.floor(ranges.length / 2)] || {};
  if (ranges.length < 2 || /e/.test(low) || areDates !== (isYears || name === 'date')) return [];
  const words = bareLabel(name);
  return [areDates ?
    [`${things} before ${plainYear(low)}`, `${things} with ${words} before ${plainYear(low)}`,
      `${type}(${name}<${low})`] :
    [`${things} with ${words} over ${low}`, `${type}(${name}>${low})`]];
});

const places = ({things, type, members}) => members.filter(it => it.location && isTelling(it.label))
  .map(({label}) => [`${things} near ${label}`, `${type}(near:${label})`]);

const questions = ({members}) => members.filter(({label}) => isTelling(label)).flatMap(hit =>
  (hit.facts || []).map(fact => bareLabel(fact.property_label.toLowerCase()))
    .filter(name => isTelling(name) && !/( of| by|ed|made|born|er)$/.test(name))
    .map(name => `${name} of ${hit.label}`));

async function plainest(candidates, signal) {
  let clauses = null;
  for (const wordings of candidates.slice(0, TRIED)) {
    const totals = await Promise.all(wordings.map(q => totalOf({q}, signal)));
    const wanted = totals.pop();
    if (wanted && totals.includes(wanted)) return wordings[totals.indexOf(wanted)];
    clauses = clauses || (wanted && wordings[totals.length]);
  }
  return clauses;
}

async function answered(candidates, signal) {
  const asked = candidates.slice(0, 2 * TRIED);
  const answers =
    await Promise.all(asked.map(q => read('search', {q, limit: 1}, signal).catch(() => ({}))));
  return asked[answers.findIndex(({answer}) => answer)];
}

// Kinds are {value, label, clause, members}. Data with no classes still has things to show.
export async function examples(kinds, signal) {
  const everything = async () => [{label: 'thing', clause: '*',
    members: (await read('search', {q: '*', cards: true}, signal)).hits}];
  const main = await Promise.all((kinds.length ? kinds : await everything())
    .slice(0, SURVEYED_KINDS).map(kind => surveyed(kind, signal)));
  const creators = main.flatMap(({facets}) => facets.filter(({name}) => name === 'creator'));
  const names = [...creators.flatMap(({values}) => values), ...main.flatMap(it => it.members)]
    .map(({label}) => label).filter(isTelling);
  // A number may be only a code.
  const datesThenNumbers = [true, false].flatMap(areDates => main.flatMap(amounts(areDates)));
  const found = await Promise.all([
    ['A name', names.find(name => /^\p{Lu}.* \p{Lu}/u.test(name)) || names[0]],
    ['A fact', plainest(main.flatMap(facts), signal)],
    ['A number or a date', plainest(datesThenNumbers, signal)],
    ['A place', plainest(main.flatMap(places), signal)],
    ['A question', answered(main.flatMap(questions), signal)],
  ].map(async ([sort, q]) => [sort, await q]));
  return h('ul.examples', {'aria-label': 'Examples'}, found.filter(([, q]) => q).slice(0, 4)
    .map(([sort, q]) => h('li', h('a', {href: address({q})}, h('small', sort), text(q)))));
}

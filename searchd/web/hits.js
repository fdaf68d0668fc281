// Results as a list, and the panel about the likeliest entity.
import {read} from './api.js';
import {h, joined, later, painted, text} from './dom.js';
import {bareIri, count, cut, distinct, grouped, heading, lastPart, opening} from './format.js';
import {documentAddress, entityAddress, entityLink, linkedEntities, linkedProse,
  searchesAround, sourceLink, termAddress, typeChips} from './links.js';
import {picture, thumbnail} from './pictures.js';
import {shownValue} from './values.js';

const SHOWN_SOURCES = 3;
const MADE_UP = /^(file:|urn:lodeseek:)/; // an IRI that the data did not give in full

function highlighted({snippet, highlights = []}) {
  const letters = [...snippet];
  let done = 0;
  const pieces = highlights.map(([start, end]) => {
    const before = letters.slice(done, start).join('');
    done = end;
    return [before, h('mark', letters.slice(start, end).join(''))];
  });
  return snippet && h('p.snippet', {dir: 'auto'}, pieces, letters.slice(done).join(''));
}

export const factValue = fact =>
  (fact.label ? entityLink({iri: fact.value, label: fact.label}) : shownValue(fact, 120));

const shownText = ({label, value}) => label || value;

export function facts(name, list) {
  const groups = grouped(list, fact => heading(fact.property_label || lastPart(fact.property)));
  return list.length > 0 && h(name, [...groups].map(([property, values]) =>
    h('div', h('dt', text(property)), h('dd',
      joined(distinct(values, shownText).map(factValue), '; ')))));
}

// The record's key facts, then those values that matched and are not among them.
function recordOf({facts: card = [], matched, label, distance_km: km}) {
  const isShown = words => words === label || card.some(fact => fact.label ?
    words === fact.label : `${words}-`.startsWith(`${fact.value}-`));
  const distance = km === undefined ? [] :
    [{property_label: 'distance', value: `${Math.round(km * 10) / 10} km`}];
  return [...distance, ...card, ...matched.filter(fact => !isShown(shownText(fact)))];
}

function hitItem(hit) {
  const unshown = hit.sources.length - SHOWN_SOURCES;
  return h('li.hit',
    thumbnail(hit),
    h('div.heading', h('h2', entityLink(hit)), typeChips(hit.types, 3)),
    highlighted(hit),
    facts('dl.matched', recordOf(hit)),
    h('p.origin', !MADE_UP.test(hit.iri) && [text(cut(bareIri(hit.iri), 70)), ' · '], 'From ',
      joined(hit.sources.slice(0, SHOWN_SOURCES).map(sourceLink), ', '),
      unshown > 0 && ' and others',
      hit.owner && [' · Part of ', entityLink(hit.owner)],
      hit.same_as && hit.same_as.length > 0 && [' · The same as ', joined(hit.same_as.map(({iri}) =>
        entityLink({iri, label: bareIri(iri)})), ', ')]));
}

const COUNTS = [['uses', 'use'], ['documents', 'document'], ['statements', 'statement'],
  ['terms', 'term defined', 'terms defined'], ['users', 'document uses it', 'documents use it']];

function vocabularyItem(hit) {
  const href = ('documents' in hit ? termAddress : documentAddress)(hit.iri);
  return h('li.hit',
    h('div.heading', h('h2', h('a', {href}, text(cut(hit.label, 160)))), h('span.badge', hit.kind)),
    h('p.iri', text(bareIri(hit.iri))),
    highlighted(hit),
    h('p.origin', COUNTS.filter(([key]) => key in hit)
      .map(([key, ...names]) => count(hit[key], ...names)).join(' · ')));
}

export const hitList = hits =>
  h('ol.hits', hits.map(hit => (hit.kind ? vocabularyItem(hit) : hitItem(hit))));

function meanings(others) {
  return others.length > 0 && [h('h3', 'Other meanings'), h('ul.meanings', others.map(other =>
    h('li', h('a', {href: entityAddress(other.iri)}, text(other.label),
      h('small', text(other.type ? other.type.label : bareIri(other.iri)))))))];
}

async function description(iri, signal) {
  await painted();
  const entity = await read('entity', {iri, limit: 500}, signal);
  return [picture(entity),
    entity.description && linkedProse(opening(entity.description, 340), linkedEntities(entity))];
}

export function entityPanel(hit, entity, signal) {
  const related = entity.related.filter(({value}) => entity.facts.every(it => it.value !== value));
  return h('aside.card.panel', {'aria-label': 'The likeliest entity'},
    h('h2', entityLink(hit)),
    h('p.chips', typeChips(hit.types, 3)),
    later('div', description(hit.iri, signal)),
    facts('dl.facts', entity.facts),
    related.length > 0 && [h('h3', 'Related'), h('p.chips', related.map(fact =>
      h('a.chip.linked', {href: entityAddress(fact.value), title: fact.property_label},
        text(cut(fact.label, 40)))))],
    h('p.actions', h('a.plain', {href: entityAddress(hit.iri)}, 'Everything about it'),
      searchesAround(hit.iri, signal)),
    meanings(entity.others));
}

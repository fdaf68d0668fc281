// The home page: example queries made from the stored data, or how to add some.
import {get, read} from './api.js';
import {h, later, text} from './dom.js';
import {count, distinct, grouped, isAmount} from './format.js';
import {address} from './place.js';

const PLENTY = 50;

const isWords = label => /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ]{2,30}$/u.test(label);

const typeClause = hit => hit.types.filter(({label}) => isWords(label)).slice(0, 1)
  .map(({label}) => `(type:${label})`).join('');

// Queries, each [q, kind], from the key facts of a well known entity.
async function factExamples(hit, signal) {
  const {entity} = await read('search', {q: hit.label, limit: 1}, signal);
  const facts = (entity ? entity.facts : []).filter(fact => isWords(fact.property_label));
  const type = typeClause(hit);
  return [
    ...facts.filter(({label}) => label && isWords(label)).slice(0, 2).map(fact =>
      [`(${fact.property_label}:${fact.label})`, 'A fact']),
    ...facts.filter(({value}) => isAmount(value)).slice(0, 2).map(fact =>
      [`${type} (${fact.property_label}>=${Math.floor(parseFloat(fact.value))})`.trim(),
        'A number or a date']),
  ];
}

async function candidates(signal) {
  const {hits} = await read('search', {q: '*', limit: 30}, signal);
  const named = hits.filter(({label}) => isWords(label));
  const varied = distinct(named, typeClause).slice(0, 4);
  const facts = await Promise.all(varied.map(hit => factExamples(hit, signal)));
  return [
    ...named.slice(0, 1).map(({label}) => [label, 'A name']),
    ...varied.filter(typeClause).map(hit => [typeClause(hit), 'A kind of thing']),
    ...facts.flat(),
  ];
}

// Each is run first, and of each kind the one that finds most is offered.
async function examples(signal) {
  const tried = await Promise.all((await candidates(signal)).map(async ([q, kind]) => {
    const answer = await read('search', {q, limit: 0, relax: false}, signal).catch(() => ({}));
    return {q, kind, total: Math.min(answer.total || 0, PLENTY)};
  }));
  const best = [...grouped(tried.filter(({total}) => total), ({kind}) => kind).values()]
    .map(group => group.sort((a, b) => b.total - a.total)[0]);
  return h('ul.examples', {'aria-label': 'Examples'}, best.map(({q, kind}) =>
    h('li', h('a', {href: address({q})}, h('small', kind), text(q)))));
}

function firstSteps(store) {
  const option = store ? ` --store ${store}` : '';
  return h('section.card.first-steps', h('h2', 'Nothing is stored here yet'),
    h('p', 'Load files, fetch a dataset, or crawl a site:'),
    h('pre', `lodeseek load${option} data.ttl\n`,
      `lodeseek refresh${option} https://example.org/data.nt\n`,
      `lodeseek crawl${option} https://example.org/`),
    h('p', 'Or ', h('a', {href: address({page: 'operate'})}, 'add a source in the browser'), '.'));
}

export async function homeView(place, signal) {
  const {sources, quads} = await get('stats', {limit: 0}, signal);
  const size = `Search ${count(quads, 'statement')} from ${count(sources, 'source')}`;
  return {
    content: h('div.home',
      h('h1', 'Find things, not pages'),
      h('p.lead', quads ? size : 'A search engine for Linked Data'),
      h('div', {id: 'big-box'}),
      quads ? later('div', examples(signal).catch(() => null)) : firstSteps(place.store)),
  };
}

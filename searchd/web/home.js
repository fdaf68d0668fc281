// The home page: example queries made from the stored data, or how to add some.
import {get, read} from './api.js';
import {h, later, text} from './dom.js';
import {count, distinct} from './format.js';
import {address} from './place.js';

const isWords = label => /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ]{2,30}$/u.test(label);

function factExample(entity, type) {
  const facts = entity.statements.filter(({property_label: name}) =>
    isWords(name) && !/wiki|\bid\b|type/i.test(name));
  const amount = facts.find(({value}) => /^-?\d{1,9}(\.\d+)?$|^\d{4}-\d\d-\d\d$/.test(value));
  const link = facts.find(({kind, label, statements}) =>
    kind === 'iri' && !statements && isWords(label) && label !== entity.label);
  const bound = amount && Math.floor(parseFloat(amount.value));
  return [
    link && [`(${link.property_label}:${link.label})`, 'A fact'],
    amount && [`${type}(${amount.property_label}>=${bound})`, 'A number or a date'],
  ];
}

async function candidates(signal) {
  let {hits} = await read('search', {q: '(type:*)', limit: 20}, signal);
  if (!hits.length) ({hits} = await read('search', {q: '(label:*) OR (name:*)'}, signal));
  const named = hits.filter(({label}) => isWords(label));
  const typeOf = hit => hit.types.filter(({label}) => isWords(label)).slice(0, 1)
    .map(({label}) => `(type:${label}) `).join('');
  const kinds = distinct(hits.filter(typeOf), typeOf).slice(0, 3);
  const facts = await Promise.all((kinds.length ? kinds : hits.slice(0, 1)).map(async hit =>
    factExample(await read('entity', {iri: hit.iri, limit: 500, links: 0}, signal), typeOf(hit))));
  return [
    named.slice(0, 1).map(({label}) => [label, 'A name']),
    kinds.slice(0, 1).map(hit => [typeOf(hit).trim(), 'A kind of thing']),
    ...facts,
  ].flat().filter(Boolean);
}

// Each is run first, so that none is offered that finds nothing.
async function examples(signal) {
  const tried = await Promise.all((await candidates(signal)).map(async ([q, kind]) => {
    const answer = await read('search', {q, limit: 1, relax: false}, signal).catch(() => ({}));
    return answer.total && {q, kind};
  }));
  return h('ul.examples', {'aria-label': 'Examples'},
    distinct(tried.filter(Boolean), ({kind}) => kind).map(({q, kind}) =>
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
  const {sources, quads} = await get('stats', {}, signal);
  const size = `Search ${count(quads, 'statement')} from ${count(sources, 'source')}`;
  return {
    content: h('div.home',
      h('h1', 'Find things, not pages'),
      h('p.lead', quads ? size : 'A search engine for Linked Data'),
      h('div', {id: 'big-box'}),
      quads ? later('div', examples(signal).catch(() => null)) : firstSteps(place.store)),
  };
}

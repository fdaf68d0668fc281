// The home page: what the store holds and searches worth trying, or how to add some data.
import {get, read} from './api.js';
import {h, later, section, text} from './dom.js';
import {capitalised, count, cut, distinct, isTelling, number} from './format.js';
import {entityAddress} from './links.js';
import {pictureOffer, thumbnail} from './pictures.js';
import {address} from './place.js';

const SHOWN_KINDS = 6;
const SHOWN_MEMBERS = 3;
const NEARLY_ALL = 0.95;
const VOCABULARY = /^http:\/\/(www\.w3\.org\/(2002|2000|1999)\/|wikiba\.se\/ontology#(?!Item))/;

// The largest classes of things, each with its best known members.
async function mainKinds(signal) {
  const asked = {q: '*', facets: 'type', facet_limit: 40, limit: 0, count: 'exact'};
  const {total, facets: {type: types}} = await read('search', asked, signal);
  const things = types.filter(({value}) => !VOCABULARY.test(value));
  const telling = things.filter(type => type.count < total * NEARLY_ALL);
  const named = distinct([telling, things, types].find(list => list.length) || [],
    ({label}) => label.toLowerCase());
  // Classes of one size may be two names for the same things, so others stand by.
  const spare = SHOWN_KINDS - distinct(named.slice(0, SHOWN_KINDS), kind => kind.count).length;
  const kinds = await Promise.all(named.slice(0, SHOWN_KINDS + spare).map(async kind => {
    const {hits} = await read('search', {q: kind.clause, limit: 12, cards: true}, signal);
    const merit = hit => 2 * isTelling(hit.label) + Boolean(hit.image);
    const members = distinct(hits, hit => hit.label).sort((a, b) => merit(b) - merit(a));
    return Object.assign({members: members.slice(0, SHOWN_MEMBERS)}, kind);
  }));
  return distinct(kinds, kind => `${kind.count} ${kind.members.map(hit => hit.iri)}`)
    .slice(0, SHOWN_KINDS);
}

const kindCard = ({label, clause, count: size, members}) => h('li.card',
  h('h3', h('a', {href: address({q: clause})}, text(capitalised(label)), h('small', number(size)))),
  h('ul', members.map(hit =>
    h('li', h('a', {href: entityAddress(hit.iri)}, thumbnail(hit), text(cut(hit.label, 60)))))));

async function holdings(signal) {
  const kinds = await mainKinds(signal);
  return [
    later('div.examples-room', import('./examples.js').then(it => it.examples(kinds, signal))),
    kinds.length > 0 && section('What is here', h('ul.kinds', kinds.map(kindCard)),
      kinds.some(({members}) => members.some(hit => hit.image)) && pictureOffer(),
      h('p.more', h('a', {href: address({q: '*'})}, 'Browse everything'))),
  ];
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
  const [{sources, quads}, {title, about}] =
    await Promise.all([get('stats', {limit: 0}, signal), get('site', {}, signal)]);
  const size = `Search ${count(quads, 'statement')} from ${count(sources, 'source')}`;
  return {
    content: h('div.home',
      h('h1', title === 'lodeseek' ? 'Find things, not pages' : text(title)),
      about && h('p.about', {dir: 'auto'}, about),
      h('p.lead', quads ? size : 'A search engine for Linked Data'),
      h('div', {id: 'big-box'}),
      quads ? later('div', holdings(signal)) : firstSteps(place.store)),
  };
}

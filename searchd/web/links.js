// Links to entities, types and sources, as every page shows them.
import {read} from './api.js';
import {h, later, painted, text} from './dom.js';
import {cut, distinct, number, sourceName} from './format.js';
import {address} from './place.js';

const NAMED_AT_ONCE = 20; // so that their IRIs fit in a query

export const entityAddress = iri => address({entity: iri});

export const termAddress = iri => address({term: iri});
export const documentAddress = url => address({document: url});

export const entityLink = ({iri, label}) =>
  h('a', {href: entityAddress(iri)}, text(cut(label || iri, 160)));

export const sourceLink = url =>
  h('a.source', {href: documentAddress(url), title: url}, text(cut(sourceName(url), 60)));

const isCoded = ({label}) => /\d{3}/.test(label);

export const typeChips = (types, most) => distinct(types, type => type.label.toLowerCase())
  .sort((a, b) => isCoded(a) - isCoded(b)).slice(0, most).map(({iri, label}) =>
    h('a.chip', {href: entityAddress(iri), title: iri}, text(cut(label, 40))));

export const queryLink = (q, href = address({q})) => h('a.query', {href}, text(q));

// A search that is refused finds nothing.
export const totalOf = (search, signal) =>
  read('search', Object.assign({limit: 0, count: 'exact'}, search), signal)
    .then(({total}) => total, () => 0);

// A link to a search, with its count. It appears only if the search finds something.
export const searchLink = (label, search, signal) =>
  later('span.offer', painted().then(() => totalOf({...search, view: ''}, signal)).then(total =>
    total > 0 && h('a.plain', {href: address(search)}, label, h('small', number(total)))));

// The hits for those of these IRIs that the store describes. Twins come as one.
export async function hitsAt(iris, signal) {
  const asked = [];
  for (let at = 0; at < iris.length; at += NAMED_AT_ONCE) {
    const q = iris.slice(at, at + NAMED_AT_ONCE).map(iri => `(iri:<${iri}>)`).join(' OR ');
    asked.push(read('search', {q, limit: NAMED_AT_ONCE}, signal).catch(() => ({hits: []})));
  }
  return (await Promise.all(asked)).flatMap(answer => answer.hits);
}

export const labelsOf = async (iris, signal) => Object.fromEntries((await hitsAt(iris, signal))
  .flatMap(hit => [hit, ...hit.same_as || []]).map(({iri, label}) => [iri, label]));

const ROLES = [['creator', 'Works'], ['subject', 'About it'], ['place', 'From this place']];

export const searchesAround = (iri, signal) => [
  ROLES.map(([role, label]) => searchLink(label, {q: `(${role}:<${iri}>)`}, signal)),
  searchLink('Search around it', {q: '*', about: iri}, signal)];

const isLetter = character => /[\p{L}\p{N}]/u.test(character || '');

function firstMention(prose, label) {
  for (let at = prose.indexOf(label); at >= 0; at = prose.indexOf(label, at + 1)) {
    if (!isLetter(prose[at - 1]) && !isLetter(prose[at + label.length])) return at;
  }
  return -1;
}

// Prose in which the first mention of each linked entity is a link. Longer names win.
export function linkedProse(prose, entities) {
  const mentions = [];
  const named = distinct(entities.filter(({label}) => label.length > 2), ({label}) => label);
  for (const entity of named.sort((a, b) => b.label.length - a.label.length)) {
    const start = firstMention(prose, entity.label);
    const end = start + entity.label.length;
    if (start >= 0 && mentions.every(other => end <= other.start || start >= other.end)) {
      mentions.push({start, end, entity});
    }
  }
  let done = 0;
  const pieces = mentions.sort((a, b) => a.start - b.start).map(({start, end, entity}) => {
    const before = prose.slice(done, start);
    done = end;
    return [before, entityLink(entity)];
  });
  return h('p.prose', {dir: 'auto'}, pieces, prose.slice(done));
}

// The entities that an /entity answer links to, types and its own parts aside.
export const linkedEntities = entity => entity.statements
  .filter(({kind, value, label, statements}) => kind === 'iri' && !statements &&
    label !== entity.label && entity.types.every(type => type.iri !== value))
  .map(({value, label}) => ({iri: value, label}))
  .concat(entity.related.filter(({label}) => label !== entity.label));

// The statements of an entity or part, with those of its parts in place of the links to them.
export const leaves = ({statements}) =>
  statements.flatMap(statement => (statement.statements ? leaves(statement) : [statement]));

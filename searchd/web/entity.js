// The page of an entity, a class or a property.
import {read} from './api.js';
import {firstFew, h, later, outsideLink, section, text} from './dom.js';
import {downloads} from './download.js';
import {cut, number, opening} from './format.js';
import {breadcrumbs, tree} from './hierarchy.js';
import {facts} from './hits.js';
import {entityLink, linkedEntities, linkedProse, searchesAround, searchLink, sourceLink,
  typeChips} from './links.js';
import {neighbourPicture} from './neighbours.js';
import {picture} from './pictures.js';
import {address, changed} from './place.js';
import {Footnotes, statementList} from './statements.js';

const searches = ({iri, kind, uses}, signal) => h('p.actions',
  ['class', 'property'].includes(kind) &&
    h('a.plain', {href: address({term: iri})}, 'Who defines and uses it'),
  kind === 'class' && searchLink('Everything of this type', {q: `(type:<${iri}>)`}, signal),
  uses > 0 && searchLink('Everything that has it', {q: `(<${iri}>:*)`}, signal),
  kind === 'entity' && searchesAround(iri, signal));

function introduction(entity, signal) {
  return h('div.introduction',
    breadcrumbs(entity),
    h('h1', text(cut(entity.label, 200))),
    h('p.iri', outsideLink(entity.iri)),
    h('p.chips', typeChips(entity.types, 8)),
    entity.description && linkedProse(opening(entity.description, 700), linkedEntities(entity)),
    entity.part_of && h('p', 'Part of ', entityLink(entity.part_of)),
    facts('dl.facts', entity.facts),
    searches(entity, signal));
}

function statements(place, entity, footnotes) {
  const pages = [place.offset && h('a.plain', {href: changed({})}, 'First statements'),
    entity.next_offset &&
      h('a.plain', {href: changed({offset: entity.next_offset})}, 'More statements')];
  // The service counts a statement once for each source, but it is listed only once.
  const count = !pages.some(Boolean) && h('small', number(entity.statements.length));
  return section(['Statements', count],
    entity.statement_count ? statementList(entity.statements, entity.iri, footnotes) :
      h('p.note', 'Others mention it, but no stored source describes it.'),
    pages.some(Boolean) && h('p.pager', pages));
}

function inverseLinks(place, entity, signal) {
  const page = changes => changed(Object.assign({offset: place.offset, after: ''}, changes));
  const filter = ({property, property_label: label, count: total}) => {
    const chosen = place.via === property;
    const href = page({via: chosen ? '' : property});
    return h('a.chip', {href, 'aria-current': chosen && 'true'},
      text(label), h('small', number(total)));
  };
  return entity.link_count > 0 && h('section', {id: 'links', 'data-stays': 'links'},
    h('h2', 'Links to it', h('small', number(entity.link_count))),
    h('p.chips', entity.link_counts.map(filter)),
    h('ul.links', entity.links.map(link =>
      h('li', entityLink(link.part_of || link), h('small', text(link.property_label))))),
    h('p.pager', place.after && h('a.plain', {href: page({})}, 'First links'),
      entity.links_next && h('a.plain', {href: page({after: entity.links_next})}, 'More links'),
      searchLink('Search among them', {q: `links:<${entity.iri}>`}, signal)));
}

// The map's code is fetched only for an entity that has a place.
async function whereabouts({iri}, signal) {
  const {hits} = await read('search', {q: `(iri:<${iri}>)`, cards: true}, signal)
    .catch(() => ({hits: []}));
  const [hit] = hits.filter(({location}) => location);
  if (!hit) return null;
  const {mapOf} = await import('./map.js');
  const map = await mapOf([Object.assign({}, hit, hit.location)], `Map of ${hit.label}`);
  return section('Place', map.element,
    h('p.actions', searchLink('Within 100 km', {q: `(near:<${iri}>)`, view: 'map'}, signal)));
}

function sidebar(entity, footnotes, signal) {
  const sources = [...footnotes.numbers.keys()];
  return h('aside.card', {'aria-label': 'Place, neighbours, sources and downloads'},
    picture(entity),
    later('div', whereabouts(entity, signal)),
    entity.related.length > 0 && section('Neighbours', neighbourPicture(entity.related)),
    sources.length > 0 && section('Sources',
      firstFew(h('ol.sources'), sources.map(url => h('li', sourceLink(url))), 8)),
    section('As RDF', downloads(entity)));
}

export async function view(place, signal) {
  const entity = await read('entity', {
    iri: place.entity, limit: 500, offset: place.offset, links: 30, link_property: place.via,
    links_after: place.after,
  }, signal);
  const footnotes = new Footnotes();
  const body = h('div.body', tree(entity, signal), statements(place, entity, footnotes),
    inverseLinks(place, entity, signal));
  body.classList.toggle('one-source', footnotes.numbers.size === 1);
  return {
    title: entity.label,
    landmark: (place.via || place.after) && 'links',
    content: h('article.entity', introduction(entity, signal), body,
      sidebar(entity, footnotes, signal)),
  };
}

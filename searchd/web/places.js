// The matches of a search on a map, which can narrow the search to the area in sight.
import {read} from './api.js';
import {button, h} from './dom.js';
import {count, number} from './format.js';
import {totalOf} from './links.js';
import {mapOf} from './map.js';
import {changed, go} from './place.js';
import {edited, narrowed} from './query.js';

const MOST_PLACES = 20000;
const WORLD = '(box:-90,-180,90,180)';

// The map comes back as it was left, for as long as the page is open.
const views = new Map();

export async function mapOfMatches(matches, signal) {
  const placed = Object.assign({}, matches, {q: narrowed(matches.q, WORLD)});
  const [{features}, total] = await Promise.all([
    read('search', Object.assign({format: 'geojson', limit: MOST_PLACES}, placed), signal),
    totalOf(placed, signal)]);
  const places = features.filter(({geometry}) => geometry).map(({geometry, properties}) =>
    Object.assign({long: geometry.coordinates[0], lat: geometry.coordinates[1]}, properties));
  if (!places.length) return h('p.note', 'None of these results has a place.');
  const onmove = () => views.set(matches.q, map.view);
  const map = await mapOf(places, 'Map of the results', {view: views.get(matches.q), onmove});
  function searchArea() {
    const q = edited(matches.q, piece => piece.startsWith('(box:'), `(box:${map.box()})`);
    views.set(q, map.view);
    go(changed({q}));
  }
  map.element.append(h('div.area', {'data-stays': 'map'},
    button('Search this area', searchArea, 'primary')));
  return [map.element, h('p.note', `${count(total, 'result has', 'results have')} a place.`,
    total > places.length && ` The first ${number(places.length)} are shown.`)];
}

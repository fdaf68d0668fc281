// What the store holds.
import {get, read} from './api.js';
import {barChart} from './charts.js';
import {h, later, section, text} from './dom.js';
import {figures} from './figures.js';
import {bytes, number} from './format.js';
import {address} from './place.js';

const chart = (title, items) =>
  items.length > 0 && h('div.card', section(title, barChart(items.slice(0, 12))));

async function charts(signal) {
  const {facets} = await read('search', {q: '*', facets: 'type,site', limit: 0}, signal);
  const items = values => values.map(({label, value, clause, count}) =>
    ({value: count, label: h('a', {href: address({q: clause})}, text(label || value))}));
  return [chart('Entities by type', items(facets.type)),
    chart('Entities by site', items(facets.site))];
}

export async function view(place, signal) {
  const stats = await get('stats', {}, signal);
  return {
    title: 'Statistics',
    content: h('div.page.broad', h('h1', 'Statistics'),
      figures([['Statements', number(stats.quads)], ['Sources', number(stats.sources)],
        ['On disk', bytes(stats.bytes)]]),
      later('div.cards', charts(signal))),
  };
}

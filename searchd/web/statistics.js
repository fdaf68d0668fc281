// What the store holds.
import {downloadAttributes, read} from './api.js';
import {h} from './dom.js';
import {figures} from './figures.js';
import {bytes, number} from './format.js';
import {address, changed} from './place.js';
import {asNamespace, asSite, asTerm, asText, chartCard, listLimit} from './usage.js';

const CHARTS = [['Classes', 'classes', asTerm], ['Properties', 'properties', asTerm],
  ['Namespaces', 'namespaces', asNamespace], ['Sites', 'sites', asSite],
  ['Formats', 'formats', asText], ['File suffixes', 'suffixes', asText]];

export async function view(place, signal) {
  const stats = await read('stats', {limit: listLimit(place)}, signal);
  const measure = place.by === 'documents' ? 'documents' : 'statements';
  const note = list => measure === 'documents' && list.items.length < list.total &&
    'For those with the most statements.';
  const choice = (by, label) =>
    h('a', {href: changed({by}), 'aria-current': by === measure && 'true'}, label);
  return {
    title: 'Statistics',
    content: h('div.page.broad', h('h1', 'Statistics'),
      figures([['Statements', number(stats.quads)], ['Sources', number(stats.sources)],
        ['Ontologies', number(stats.ontologies)], ['On disk', bytes(stats.bytes)]]),
      h('div.actions',
        h('div.switch', {'data-stays': 'measure'},
          choice('statements', 'Statements'), choice('documents', 'Documents')),
        stats.ontologies > 0 &&
          h('a.plain', {href: address({q: 'is:ontology'})}, 'Browse the ontologies'),
        h('a.plain', downloadAttributes('stats', {format: 'ttl'}, 'void.ttl'), 'VoID')),
      h('div.cards', CHARTS.map(([title, key, show]) =>
        chartCard(title, stats[key], show, measure, note(stats[key]))))),
  };
}

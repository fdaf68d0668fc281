// The page of one source: what it uses and defines, and how its fetches have gone.
import {get, hasToken, read} from './api.js';
import {h, outsideLink, section, text} from './dom.js';
import {figures} from './figures.js';
import {count, number, sourceName} from './format.js';
import {sourceHistory} from './history.js';
import {searchLink} from './links.js';
import {signInForm} from './signin.js';
import {asDocument, asNamespace, asTerm, chartCard, listCard, listLimit} from './usage.js';
import {scheduleWords} from './wording.js';

const missing = () => (hasToken() ? h('p.note', 'No stored source has this address.') : [
  h('p', 'No stored source has this address, as readers see it. With the token, sources also ',
    'show their folders and queries.'),
  signInForm(true)]);

// A source with no statements has no summary.
const summaryOf = (place, signal) =>
  read('document', {url: place.document, limit: listLimit(place)}, signal).catch(error => {
    if (error.status !== 404) throw error;
  });

const contents = summary => [
  summary.namesakes && h('p.notice', `${count(summary.namesakes, 'other source')} can be told `,
    'from this one only with the token.'),
  h('div.cards',
    listCard('Terms that it defines', summary.defines, asTerm),
    chartCard('Documents that use it', summary.used_by, asDocument),
    chartCard('Classes that it populates', summary.classes, asTerm),
    chartCard('Properties that it uses', summary.properties, asTerm),
    chartCard('Namespaces', summary.namespaces, asNamespace)),
];

const termCounts = ({classes, properties}) =>
  [['Classes used', number(classes.total)], ['Properties used', number(properties.total)]];

const upkeep = ({every, stale}) => [['Refreshed', every ? scheduleWords({every}) : 'on request'],
  ['State', stale ? 'stale' : 'current']];

export async function view(place, signal) {
  const url = place.document;
  const [{sources: [source]}, summary] =
    await Promise.all([get('sources', {url}, signal), summaryOf(place, signal)]);
  // Only the operator is told of a source's trouble.
  const controls = source && 'trouble' in source &&
    await (await import('./manage.js')).sourceControls(source, signal);
  const isOntology = summary && summary.kind === 'ontology';
  const heading = [h('h1', text(sourceName(url)), isOntology && h('span.badge', 'ontology')),
    h('p.iri', outsideLink(url))];
  const details = (source || summary) && [
    h('p.actions', searchLink('What it describes', {q: `source:<${url}>`}, signal)),
    figures([['Statements', number(summary ? summary.statements : source.quads)],
      ...(summary ? termCounts(summary) : []), ...(source ? upkeep(source) : [])]),
    controls, summary && contents(summary),
    source && source.history.length > 0 && section('History', sourceHistory(source)),
  ];
  return {
    title: sourceName(url),
    content: h('div.page.broad', heading, details || missing()),
  };
}

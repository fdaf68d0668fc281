// The page of results. The hits come first, and a survey of all the matches then fills in the rest.
import {downloadAttributes, read} from './api.js';
import {h, later, menu, painted} from './dom.js';
import {countBy, facetColumn, facetsOf, tellsApart, titleOf} from './facets.js';
import {count, number} from './format.js';
import {entityPanel, hitList} from './hits.js';
import {entityLink, totalOf} from './links.js';
import {address, changed, go, imply} from './place.js';
import {listed, narrowed} from './query.js';
import {histogram, rangeOf} from './ranges.js';
import {mistakeView, nothingFound, understanding} from './reading.js';

const MOST_OFFSET = 100000; // that the service takes
const USUAL_COLUMNS = 4;
const TIMELINE_BARS = 48;

const isDated = ({name, values}) =>
  values.map(rangeOf).some(range => range && (range.isYears || name === 'date'));

// {total, profile, facets, names, columns}, where terms and documents have only the first.
async function surveyOf(place, matches, answer, signal) {
  await painted();
  const asked = Object.assign({limit: 0, count: 'exact', profile: true}, matches);
  const survey = await read('search', asked, signal);
  if (answer.kind) return survey;
  const {facets, names} = await facetsOf(place, matches, survey, signal);
  const varied = facets.filter(({name, values}) =>
    name !== 'site' && values.length > 1 && tellsApart(values, survey.total));
  const usual = varied.length ? varied.slice(0, USUAL_COLUMNS).map(({name}) => name) : ['type'];
  const columns = place.columns ? listed(place.columns) : usual;
  return Object.assign(survey, {facets, names, columns});
}

function sortControls({q, sort = ''}, {names}) {
  const name = sort.replace(/^-/, '');
  const options = new Map([...(name ? [[name, name]] : []), ...names]);
  return [
    menu('Sort by relevance', [...options].map(([value, label]) => [value, `Sort by ${label}`]),
      chosen => go(changed({q, sort: chosen})), name),
    name && h('a.plain',
      {href: changed({sort: sort === name ? `-${name}` : name}), 'data-key': 'reverse'},
      sort === name ? 'Rising ↑' : 'Falling ↓'),
  ];
}

function viewSwitch(place, {facets, profile}) {
  const current = place.view || '';
  const link = (view, label, changes) => h('a', {
    href: changed(Object.assign({view, when: ''}, changes)),
    'aria-current': current === view && 'true',
  }, label);
  const dated = facets.find(isDated);
  return h('div.switch', link('', 'List'), link('table', 'Table'),
    (dated || current === 'timeline') &&
      link('timeline', 'Timeline', {when: place.when || (dated && dated.name), sort: ''}),
    (profile.has_places || current === 'map') && link('map', 'Map'));
}

function controls(place, matches, survey) {
  const {q, about, kind, sort, lang} = place;
  const columns = survey.profile && survey.columns.join();
  const all = Object.assign({format: 'csv', columns, sort, lang}, matches);
  return [
    survey.profile && h('div.arrange', {'data-stays': 'toolbar'},
      viewSwitch(place, survey), sortControls(place, survey)),
    h('a.plain', downloadAttributes('search', all, 'results.csv'), 'CSV'),
    h('a.plain', {href: address({page: 'sparql', search: q, sort, about, kind})}, 'SPARQL')];
}

function pager({offset, limit}, {total}) {
  const last = Math.floor(Math.min(total - 1, MOST_OFFSET) / limit);
  const page = Math.ceil(offset / limit);
  const link = (to, label) => h('a.plain', {href: changed({offset: to * limit || ''})}, label);
  return (page > 0 || last > 0) && h('nav.pager', {'aria-label': 'Pages of results'},
    page > 1 && link(0, 'First'), page > 0 && link(Math.min(page - 1, last), 'Previous'),
    h('span', `Page ${number(page + 1)} of ${number(Math.ceil(total / limit))}`),
    page < last && link(page + 1, 'Next'), page + 1 < last && link(last, 'Last'),
    page >= last && total > (last + 1) * limit && h('p', 'The CSV file has the rest.'));
}

async function timeline(place, matches, {facets, names}, signal) {
  const when = place.when || (facets.find(isDated) || {}).name;
  const values = when ? (await countBy(matches, [when], TIMELINE_BARS, signal))[when] : [];
  const ranges = values.map(rangeOf).filter(Boolean);
  if (!ranges.length) return h('p.notice', 'None of these results has a date.');
  const span = `(${when}:${ranges[0].low}..${ranges[ranges.length - 1].high})`;
  const dated = await totalOf(Object.assign({}, matches, {q: narrowed(matches.q, span)}), signal);
  const others = facets.filter(facet => isDated(facet) && facet.name !== when);
  return h('section.card.timeline', {'data-stays': 'timeline'},
    h('div.title', h('h2', titleOf(when, names)), others.length > 0 && menu('Another date…',
      others.map(({name, title}) => [name, title]), name => go(changed({when: name, sort: ''})))),
    histogram(place.q, {title: when, values}),
    h('p.note', `${count(dated, 'result has', 'results have')} a date on this line.`));
}

function shownHits(place, search, matches, answer, survey, signal) {
  const view = answer.kind ? '' : place.view;
  if (view === 'table') {
    return later('div', Promise.all([import('./grid.js'), survey])
      .then(([{resultTable}, found]) => resultTable(place, search, found, signal)));
  }
  return [
    view === 'map' && later('div.map-room',
      import('./places.js').then(({mapOfMatches}) => mapOfMatches(matches, signal))),
    view === 'timeline' &&
      later('div', survey.then(found => timeline(place, matches, found, signal))),
    hitList(answer.hits)];
}

const scopeNotice = (iri, signal) => h('p.notice', 'Searching around ',
  later('span', read('entity', {iri, limit: 0, links: 0}, signal).then(entityLink), '…'), '. ',
  h('a', {href: changed({about: ''})}, 'Search everything'));

function refinements(place, survey) {
  const open = Boolean(place.by) || window.matchMedia('(min-width: 60rem)').matches ||
    document.querySelector('.facets[open]') !== null;
  return h('details.facets', {open}, h('summary', 'Narrow these results'),
    h('a.skip', {href: '#hits'}, 'Skip to the results'),
    later('div', survey.then(found => facetColumn(place, found))));
}

export async function resultsView(place, signal) {
  const {q, about, relax, kind, view} = place;
  const sort = place.sort || (view === 'timeline' ? place.when : undefined);
  const limit = view === 'table' ? 25 : 10;
  const search = {q, about, sort, relax, kind, limit, offset: Number(place.offset) || 0};
  const answer = await read('search', Object.assign({cards: true}, search), signal).catch(error => {
    if (error.status !== 400) throw error;
    return {error};
  });
  if (answer.error) return mistakeView(q, answer.error);

  // Controls build on the query that was really run.
  const run = Object.assign({}, place,
    {q: answer.read_as || answer.relaxed || q, sort: answer.sort || sort});
  if (answer.sort) imply({sort: answer.sort});
  const matches = {q: run.q, about, kind, relax: false};
  const summary = ({total}) => count(total, 'result');
  const survey = answer.total > 0 && surveyOf(run, matches, answer, signal);
  const settled = survey && survey.catch(() => answer);
  const content = h(view ? 'div.results.wide' : 'div.results',
    h('h1.unseen', `Results for ${q}`),
    h('div.overview',
      survey && h('div.toolbar',
        answer.total_exact ? h('p.total', summary(answer)) :
          later('p.total', survey.then(summary), 'Counting…'),
        later('div.tools', settled.then(found => controls(run, matches, found)))),
      about && scopeNotice(about, signal), understanding(place, run.q, answer, signal)),
    survey && !answer.kind && refinements(run, survey),
    h('div.list', {id: 'hits', tabindex: -1}, survey ?
      [shownHits(run, search, matches, answer, survey, signal),
        later('div', settled.then(found => pager(search, found)))] :
      nothingFound(place, answer, signal)),
    !view && answer.entity && entityPanel(answer.hits[0], answer.entity, signal));
  const announcement = answer.total_exact ? summary(answer) : `Over ${summary(answer)}`;
  return {title: q, announcement, content, focus: place.offset && 'hits'};
}

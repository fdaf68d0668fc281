// The forms that fetch, harvest and crawl, and the jobs that they have started.
import {storeName} from './asking.js';
import {field, form, h} from './dom.js';
import {count} from './format.js';
import {jobRow} from './jobs.js';
import {liveRegion, updateNow} from './live.js';
import {rows} from './rows.js';
import {look, send} from './service.js';
import {repeatField, scheduleFields} from './upkeep.js';
import {LABELS} from './wording.js';

const WATCHED = 10;
const PROTOCOLS = [['', 'As before, or detect it'], ['auto', 'Detect it afresh'],
  ['none', 'One document'], ['pages', 'A paged collection'], ['oai-pmh', 'An OAI-PMH repository'],
  ['sparql', 'A SPARQL endpoint'], ['ldes', 'An event stream (LDES)'],
  ['activity-streams', 'An activity stream']];

const input = (name, attributes) =>
  field(LABELS[name], h('input', Object.assign({name, spellcheck: 'false'}, attributes)));

const amount = (name, min, step = 1) =>
  input(name, {type: 'number', min, step, placeholder: 'The usual'});

function addForm({title, about, path, verb, fields, more}, watch) {
  async function submit(options) {
    const scope = (options.scope || '').split(/[\s,]+/).filter(Boolean);
    const parameters = Object.assign({}, options, {url: '', scope});
    const {jobs} = await send('POST', path, options.url, parameters);
    watch(jobs);
    return h('p.note', `Queued ${count(jobs.length, 'job')}.`);
  }
  const urls = h('textarea',
    {name: 'url', rows: 3, required: true, spellcheck: 'false', placeholder: 'https://…'});
  // A closed part of a form cannot show which of its fields is wrong.
  const extras = h('details', h('summary', 'More options'), h('div.fields', more));
  extras.addEventListener('invalid', () => extras.open = true, true);
  return form(`form.card.add.${path}`, submit, h('h2', title), h('p.note', about),
    field('Addresses, one a line', urls), h('div.fields', fields), extras,
    h('button.primary', `${verb} into ${storeName()}`));
}

const fetching = () => ({
  title: 'Fetch or harvest', path: 'refresh', verb: 'Fetch',
  about: 'Each address becomes one source: a file, a paged catalogue, a repository or an endpoint.',
  fields: scheduleFields(['', 'Once, or as before']),
  more: [
    field(LABELS.protocol, h('select', {name: 'protocol'},
      PROTOCOLS.map(([value, label]) => h('option', {value}, label)))),
    input('source', {placeholder: 'Its own address'})],
});

const crawling = () => ({
  title: 'Crawl a site', path: 'crawl', verb: 'Crawl',
  about: 'It follows the links in the data, and each document that it finds becomes a source.',
  fields: [repeatField(['', 'Once, or as before']),
    h('label.check', h('input', {name: 'pages', type: 'checkbox'}), LABELS.pages)],
  more: [amount('depth', 0), amount('max_documents', 1), amount('max_per_site', 1),
    amount('delay', 0, 'any'), amount('page_depth', 0),
    input('scope', {placeholder: 'Those of the addresses'})],
});

// A publisher's token can only fetch.
export async function addTab(place, signal, isOperator = true) {
  let watched = [];
  function watch(jobs) {
    watched = [...new Set([...jobs.map(({id}) => id), ...watched])].slice(0, WATCHED);
    updateNow();
  }
  const load = () => Promise.all(watched.map(id => look(`jobs/${id}`, {}, signal)));
  const draw = jobs => jobs.length > 0 && h('section', h('h2', 'Started here'),
    rows(jobs.map(job => jobRow(job, null, isOperator))));
  return [h('div.cards', addForm(fetching(), watch), isOperator && addForm(crawling(), watch)),
    await liveRegion(load, draw, signal)];
}

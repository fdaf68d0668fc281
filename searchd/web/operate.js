// The operator's page: add sources, start crawls, and watch the queue.
import {forgetToken, get, hasToken, request} from './api.js';
import {button, field, form, h, problem, replace, section} from './dom.js';
import {figures} from './figures.js';
import {count, number} from './format.js';
import {jobTable} from './jobs.js';
import {signInForm} from './signin.js';
import {scheduleField, sourceTable} from './sources.js';

const POLL_MS = 1000;

// A region that is drawn again only when its data changes, and keeps the keyboard's place.
function liveRegion(load, draw) {
  const element = h('div');
  const nameOf = control => control.getAttribute('aria-label') || control.textContent;
  let shown = '';
  async function update() {
    const data = await load().catch(({message}) => ({failure: message}));
    if (JSON.stringify(data) === shown) return;
    shown = JSON.stringify(data);
    const focused = element.contains(document.activeElement) && nameOf(document.activeElement);
    replace(element, data.failure ? h('p.note', data.failure) : draw(data));
    const controls = [...element.querySelectorAll('a, button, [tabindex]')];
    const again = focused && (controls.find(control => nameOf(control) === focused) || controls[0]);
    if (again) again.focus({preventScroll: true});
  }
  return {element, update};
}

function healthFigures({status, problems, queue, crawlers, importers}) {
  const jobs = state => [state[0].toUpperCase() + state.slice(1), number(queue[state] || 0)];
  return [
    problems.map(message => h('p.problem', message)),
    figures([['Health', status], ['Workers', number(crawlers + importers)],
      ...['queued', 'fetching', 'importing'].map(jobs)]),
  ];
}

function addForm(title, path, updateAll, ...fields) {
  async function submit(values) {
    const options = {method: 'POST', headers: {'Content-Type': 'text/uri-list'}, body: values.url};
    delete values.url;
    const {jobs} = await (await request(path, values, options)).json();
    updateAll();
    return h('p.note', `${count(jobs.length, 'job')} accepted.`);
  }
  const urls = h('textarea',
    {name: 'url', rows: 2, required: true, spellcheck: 'false', placeholder: 'https://…'});
  return form('form.card.add', submit, h('h2', title),
    field('Addresses, one a line', urls), fields);
}

const numberField = (label, name, step = 1) =>
  field(label, h('input', {name, type: 'number', min: 0, step, placeholder: 'usual'}));

function signOut() {
  forgetToken();
  location.reload();
}

async function keepUpdating(updateAll, signal) {
  while (!signal.aborted) {
    await new Promise(resolve => setTimeout(resolve, POLL_MS));
    if (!document.hidden && !signal.aborted) await updateAll();
  }
}

export async function view(place, signal) {
  if (!hasToken() || !(await get('health', {}, signal)).operator) {
    return {title: 'Operate', content: h('div.page', h('h1', 'Operate'), signInForm(true))};
  }
  const outcome = h('div');
  const perform = action => action().then(() => null, problem).then(message => {
    replace(outcome, message);
    updateAll();
  });
  const health = liveRegion(() => get('health'), healthFigures);
  const jobs = liveRegion(() => get('jobs', {limit: 15}), data => jobTable(data, perform));
  const sources = liveRegion(() => get('sources', {limit: 25, offset: place.offset}),
    data => sourceTable(data, place.offset));
  const updateAll = () => Promise.all([health, jobs, sources].map(region => region.update()));
  await updateAll();
  keepUpdating(updateAll, signal);
  const content = h('div.page.broad',
    h('div.title', h('h1', 'Operate'), button('Sign out', signOut)), health.element,
    h('div.cards',
      addForm('Add or schedule sources', 'refresh', updateAll, scheduleField(),
        h('button.primary', 'Fetch')),
      addForm('Crawl a site', 'crawl', updateAll, numberField('Depth', 'depth'),
        numberField('Documents', 'max_documents'), numberField('Pause (s)', 'delay', 'any'),
        field('Pages too', h('input', {name: 'pages', type: 'checkbox'})),
        h('button.primary', 'Crawl'))),
    section('Jobs', outcome, jobs.element), section('Sources', sources.element));
  return {title: 'Operate', content};
}

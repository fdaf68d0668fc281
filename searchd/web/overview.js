// The operator's first page: what needs a person, and then what the service is doing.
import {actionButton, storeName} from './asking.js';
import {h, text} from './dom.js';
import {figures} from './figures.js';
import {bytes, count, number} from './format.js';
import {difference, previewOf} from './held.js';
import {jobRow} from './jobs.js';
import {liveRegion} from './live.js';
import {address} from './place.js';
import {remark, rows} from './rows.js';
import {look} from './service.js';
import {sourceRow} from './sources.js';
import {storeAddress} from './stores.js';
import {pauseSchedules} from './upkeep.js';

const SHOWN = 5;
const EXAMPLES = 3;
const COMPARED_UNASKED = 500000; // statements

const tabAddress = (tab, state) => address({page: 'operate', tab, state});

const part = (title, total, href, items) => items.length > 0 && h('section', {'data-key': title},
  h('div.title', h('h2', title), total > items.length && h('a', {href}, `All ${number(total)}`)),
  rows(items));

function otherStore({store, held, failing}) {
  const troubles = [held > 0 && count(held, 'held change'),
    failing > 0 && count(failing, 'failing source')].filter(Boolean);
  return store !== storeName() && troubles.length > 0 && h('p.notice', 'The store ',
    h('a', {href: storeAddress(store)}, text(store)), ` has ${troubles.join(' and ')}.`);
}

const alerts = ({problems, attention = []}) => [
  problems.map(message => remark(message, 'problem')), attention.map(otherStore),
  attention.some(({store, paused}) => paused && store === storeName()) &&
    h('p.notice.actions', 'This store’s schedules are paused.',
      actionButton('Resume schedules', () => pauseSchedules(false), '', 'quiet'))];

function size({stores}) {
  const own = stores.find(({name}) => name === storeName());
  return own && !own.error && [
    figures([['Imported sources', number(own.sources)], ['Statements', number(own.quads)],
      ['On disk', bytes(own.bytes)], ['Access', own.private ? 'Private' : 'Public']]),
    !own.paused && h('p.note.actions', 'This store’s schedules are running.',
      actionButton('Pause schedules', () => pauseSchedules(true), '', 'quiet'))];
}

// A comparison lasts as long as the same job holds the change.
function troubleLoader(signal) {
  const previews = new Map();
  const inState = state => look('sources', {state, limit: SHOWN}, signal);
  async function addPreview(source) {
    const key = `${source.held_by} ${source.url}`;
    if (!previews.has(key) && source.quads <= COMPARED_UNASKED) {
      previews.set(key, await previewOf(source, signal).catch(() => null));
    }
    source.preview = previews.get(key);
  }
  return async () => {
    const [held, failing] = await Promise.all([inState('held'), inState('failing')]);
    await Promise.all(held.sources.map(addPreview));
    return {held, failing};
  };
}

const sourcePart = (title, state, {total, sources}) =>
  part(title, total, tabAddress('sources', state), sources.map(source =>
    sourceRow(source, null, source.preview && difference(source.preview, EXAMPLES))));

const troubles = ({held, failing}) => [
  sourcePart('Held changes', 'held', held), sourcePart('Failing sources', 'failing', failing),
  !held.total && !failing.total && h('p.calm', 'No change is held, and no source is failing.')];

const jobPart = (title, state, {total, jobs}) =>
  part(title, total, tabAddress('jobs', state), jobs.map(job => jobRow(job)));

const work = ([unfinished, latest]) => [
  jobPart('Under way', 'unfinished', unfinished),
  jobPart('Latest jobs', '', {total: latest.total, jobs: latest.jobs.filter(job => job.ended)}),
  !latest.total && h('p.nothing', 'There are no jobs yet. ',
    h('a', {href: tabAddress('add')}, 'Add sources or start a crawl'), '.')];

const incomplete = found => sourcePart('Sources that may lack statements', 'incomplete', found);

export function overviewTab(place, signal) {
  const jobs = state => look('jobs', {state, limit: SHOWN}, signal);
  return Promise.all([
    [() => look('health', {}, signal), alerts],
    [troubleLoader(signal), troubles],
    [() => look('sources', {state: 'incomplete', limit: SHOWN}, signal), incomplete],
    [() => look('stores', {details: true}, signal), size],
    [() => Promise.all([jobs('unfinished'), jobs()]), work],
  ].map(([load, draw]) => liveRegion(load, draw, signal)));
}

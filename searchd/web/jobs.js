// The operator's list of jobs, each with the actions that suit its state.
import {actionButton} from './asking.js';
import {h, text} from './dom.js';
import {capitalised, count, distinct, moment, number} from './format.js';
import {reviewHeld} from './held.js';
import {badge} from './history.js';
import {documentAddress} from './links.js';
import {PAGE, managedList, remark, row} from './rows.js';
import {look, send} from './service.js';
import {bringBack, changeCrawlSchedule, remove} from './upkeep.js';
import {inPageWords, scheduleWords} from './wording.js';

const RUNNING = ['queued', 'fetching', 'importing'];
const STATES = ['unfinished', ...RUNNING, 'paused', 'done', 'unchanged', 'held', 'failed',
  'cancelled'];
const KINDS = {
  'refresh': 'Fetch', 'crawl': 'Crawl', 'accept': 'Accept', 'delete': 'Delete',
  'delete-prefix': 'Delete all under', 'delete-crawl': 'Delete the crawl',
  'context': 'JSON-LD context',
};
const AT_ONCE = 4;

const isRunning = ({state}) => RUNNING.includes(state);
const isPaused = ({state}) => state === 'paused';
const sourceOf = job => job.source || job.url;

// A job may move on before its turn comes, and its refusal does not stop the others.
const tell = (action, done) => async jobs => {
  const [waiting, refusals] = [[...jobs].reverse(), []];
  async function work() {
    while (waiting.length) {
      await send('POST', `jobs/${waiting.pop().id}/${action}`).catch(error => refusals.push(error));
    }
  }
  await Promise.all(Array.from({length: AT_ONCE}, work));
  if (refusals.length === jobs.length) throw refusals[0];
  return `${done} ${count(jobs.length - refusals.length, 'job')}.${refusals.length ?
    ` ${number(refusals.length)} refused, such as: ${refusals[0].message}` : ''}`;
};

function review(jobs) {
  const named = new Set(jobs.map(job => (job.crawl ? job.id : sourceOf(job))));
  return reviewHeld(source => named.has(source.held_by) || named.has(source.url));
}

const ACTIONS = [
  {label: 'Review', suits: job => job.can_accept, act: review},
  {label: 'Pause', act: tell('pause', 'Paused'), suits: job => isRunning(job) &&
    (job.kind === 'crawl' || job.kind === 'refresh' && job.state !== 'importing')},
  {label: 'Resume', suits: isPaused, act: tell('resume', 'Resumed')},
  {label: 'Cancel', suits: job => !job.ended, act: tell('cancel', 'Cancelled')},
  {label: 'Retry', act: tell('retry', 'Retrying'),
    suits: ({kind, state}) => kind === 'refresh' && ['failed', 'cancelled'].includes(state)},
];

const ACTIONS_ON_ONE = [
  ...ACTIONS,
  {label: 'Schedule', suits: ({every}) => every,
    act: async ([{id}]) => changeCrawlSchedule(await look(`jobs/${id}`))},
  {label: 'Delete its data', suits: job => job.can_delete && job.ended,
    act: ([{id, url}]) => remove({crawl: id}, ['What the crawl of ', text(url), ' brought in.'])},
  {label: 'Bring back', suits: ({kind, removed}) => kind === 'delete' && removed > 0,
    act: ([{url}]) => bringBack(url)},
];

function crawlReport(job) {
  const {documents, waiting, failed, skipped, examples = {}} = job.crawl;
  const lines = (verb, reasons) => Object.entries(reasons).map(([reason, total]) =>
    h('p.note', `${number(total)} ${verb}: `, text(inPageWords(reason)),
      examples[reason] && [', such as ', text(examples[reason])]));
  const skips = lines('skipped', skipped);
  return [
    h('p.note', isRunning(job) &&
      h('progress', {value: documents, max: documents + waiting || 1, 'aria-label': 'Progress'}),
    count(documents, 'document'), waiting > 0 && `, ${number(waiting)} to go`,
    job.ended && documents > 0 && job.can_delete === false && ', since deleted',
    job.every && ` · Repeats ${scheduleWords(job)}`),
    !job.error && lines('failed', failed),
    skips.length > 0 && h('details', h('summary', 'What it skipped'), skips)];
}

function result({kind, state, quads, added, removed}) {
  if (kind.startsWith('delete')) {
    return state === 'done' && `${count(removed, 'statement')} removed`;
  }
  const isChange = removed > 0 || added > 0 && added !== quads;
  return (state === 'done' || quads > 0 && state !== 'held' && state !== 'failed') &&
    `${count(quads, 'statement')}${isChange ? ` (+${number(added)} −${number(removed)})` : ''}`;
}

function jobName(job, isLinked) {
  const hasPage = isLinked && ['refresh', 'accept'].includes(job.kind) && job.ended &&
    job.state !== 'cancelled';
  return hasPage ? h('a', {href: documentAddress(sourceOf(job))}, text(job.url)) : text(job.url);
}

// A publisher's token can only watch.
export function jobRow(job, choice, mayAct = true) {
  const isHarvest = job.kind === 'refresh' && job.pages > 0;
  return row({
    key: job.id, choice,
    title: [badge(job.state), h('span.kind', isHarvest ? 'Harvest' : KINDS[job.kind]), ' ',
      jobName(job, mayAct)],
    notes: [job.crawl && crawlReport(job), isHarvest && h('p.note', count(job.pages, 'page')),
      remark(job.error, job.state === 'failed' || job.can_accept ? 'cause' : 'note'),
      remark(job.warning),
      job.state === 'held' && job.can_accept === false &&
        h('p.note', 'This change is out of date, and can no longer be accepted.')],
    facts: [h('p', result(job)), h('p.note', moment(job.ended || job.accepted))],
    buttons: mayAct && ACTIONS_ON_ONE.filter(({suits}) => suits(job))
      .map(({label, act}) => actionButton(label, () => act([job]), job.url)),
  });
}

// However many jobs have come since, these still wait for a person or may need one.
async function urgent(signal) {
  const lists = await Promise.all([{state: 'held'}, {kind: 'crawl'}]
    .map(filter => look('jobs', Object.assign({limit: PAGE}, filter), signal)));
  const waiting = lists.flatMap(({jobs}) => jobs).filter(job => job.can_accept || !job.ended);
  return distinct(waiting, job => (job.crawl ? job.id : sourceOf(job)));
}

const LIST = {
  noun: 'job', keyOf: ({id}) => id, draw: jobRow, urgent, actions: ACTIONS,
  menus: {state: ['Any state', STATES.map(state => [state, capitalised(state)])],
    kind: ['Any kind', Object.entries(KINDS)]},
};

export const jobsTab = (place, signal) => managedList(LIST, place, signal);

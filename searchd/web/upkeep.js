// What can be done to sources. Each action gives words for how it went, or none if it is cancelled.
import {ask, theStore} from './asking.js';
import {field, h, text} from './dom.js';
import {capitalised, count, moment, number} from './format.js';
import {look, send} from './service.js';
import {LABELS, scheduleWords} from './wording.js';

const PERIODS = ['15m', '1h', '6h', '1d', '7d', '30d'];

// The first option, [value, label], stands before the periods.
export function repeatField(first, current) {
  const periods = [...new Set([...PERIODS, current || PERIODS[0]])];
  const options = [first,
    ...periods.map(every => [every, capitalised(scheduleWords({every}))]), ['never', 'Never']];
  return field(LABELS.every, h('select', {name: 'every'}, options.filter(Boolean)
    .map(([value, label]) => h('option', {value, selected: value === current}, label))));
}

// Only a period of whole days has a time of day.
export function scheduleFields(first, {every, at} = {}) {
  const repeat = repeatField(first, every);
  const time = h('input', {name: 'at', type: 'time', value: at});
  const follow = () => time.disabled = !/^\d+d$/.test(repeat.control.value);
  repeat.addEventListener('change', follow);
  follow();
  return [repeat, field(`${LABELS.at}, on the server`, time)];
}

// What was loaded or uploaded may have a web address as its name, but did not come from there.
export const canFetch = ({refreshed, history}) => refreshed || history.some(({job}) => job);

export async function fetchAgain(sources, force = false) {
  const urls = sources.filter(source => !source.fetched_from).map(({url}) => url);
  if (urls.length) await send('POST', 'refresh', {urls, force});
  for (const {url: source, fetched_from: url} of sources) {
    if (url) await send('POST', 'refresh', {url, source, force});
  }
  return `Fetching ${count(sources.length, 'source')}.`;
}

const naming = ({url, quads}) =>
  [text(url), `, which has ${count(quads, 'statement')} in `, theStore()];

export const fetchUnguarded = source => ask({
  title: 'Import whatever it gives now?', verb: 'Import', isGrave: true,
  body: h('p', 'This replaces ', naming(source), ', even if that loses most of them.'),
  act: () => fetchAgain([source], true),
});

const whenWords = schedule =>
  (schedule.every === 'never' ? 'only on request' : scheduleWords(schedule));

export const changeSchedule = sources => ask({
  title: `Schedule ${count(sources.length, 'source')}`, verb: 'Save',
  body: [sources.length === 1 && h('p', text(sources[0].url)),
    h('div.fields', scheduleFields(null, sources.find(({every}) => every) || {every: '1d'})),
    h('p.note', 'Nothing is fetched now.')],
  async act(schedule) {
    await send('POST', 'schedule', Object.assign({urls: sources.map(({url}) => url)}, schedule));
    return `${count(sources.length, 'source')} will be fetched ${whenWords(schedule)}.`;
  },
});

export const changeCrawlSchedule = ({id, url, every}) => ask({
  title: 'Schedule this crawl', verb: 'Save',
  body: [h('p', text(url)), h('div.fields', repeatField(null, every))],
  act: schedule => send('POST', 'schedule', {crawl: id, every: schedule.every}).then(() =>
    `It will be crawled ${whenWords(schedule)}.`),
});

export async function pauseSchedules(paused) {
  await send('POST', 'schedule', {paused});
  return paused ? 'The schedules are paused.' : 'The schedules are running again.';
}

async function undoLastChange(url) {
  const {quads} = await send('POST', 'revert', {url});
  return `Reverted. The source has ${count(quads, 'statement')}.`;
}

export const revert = source => ask({
  title: 'Revert this source?', verb: 'Revert', isGrave: true,
  body: [h('p', 'This undoes the last change to ', naming(source), '.'),
    source.changes.slice(0, 1).map(({time, added, removed}) => h('p',
      `That change, on ${moment(time)}, added ${number(added)} and removed ${number(removed)}.`)),
    h('p.note', 'It then stays as it is until its publisher changes it again.')],
  act: () => undoLastChange(source.url),
});

// A second revert would delete it again.
export async function bringBack(url) {
  const {total} = await look('sources', {url});
  return total ? 'That source is in the store again already.' : undoLastChange(url);
}

// `which` has the route's `urls`, `prefix` or `crawl`, and `what` says the same in words.
export async function remove(which, what) {
  const {sources, quads, kept} = await send('DELETE', 'sources', which, {dry_run: true});
  if (!sources && !which.crawl) throw new Error('There is no such source in this store.');
  return ask({
    title: `Delete ${count(sources, 'source')}?`, verb: 'Delete', isGrave: true,
    body: [what && h('p', what),
      h('p', `This removes ${count(quads, 'statement')} from `, theStore(),
        ', with their history and schedules.'),
      kept > 0 && h('p', `It keeps ${count(kept, 'document')} that another crawl, a fetch or a `,
        'load also brought in.')],
    act: () => send('DELETE', 'sources', which).then(() => `Deleting ${count(sources, 'source')}.`),
  });
}

export const removeSources = sources =>
  remove({urls: sources.map(({url}) => url)}, sources.length === 1 && text(sources[0].url));

// The operator's controls on the page of one source.
import {actionButton} from './asking.js';
import {h, styleSheet} from './dom.js';
import {liveRegion} from './live.js';
import {address} from './place.js';
import {look} from './service.js';
import {sourceBadges, sourceButtons, sourceCause, sourceSchedule} from './sources.js';
import {canFetch, fetchUnguarded, revert} from './upkeep.js';

const toTab = (label, parameters) =>
  h('a', {href: address(Object.assign({page: 'operate'}, parameters))}, label);

function controls(source) {
  const {url} = source;
  const current = async () => (await look('sources', {url})).sources[0];
  return [
    h('p', sourceBadges(source), sourceSchedule(source) || 'It has no schedule', '.'),
    sourceCause(source),
    h('div.buttons', sourceButtons(source),
      source.can_revert && actionButton('Revert', async () => revert(await current())),
      canFetch(source) && (source.reverted || source.stale) &&
        actionButton('Import anyway', async () => fetchUnguarded(await current()))),
    h('p.actions', canFetch(source) && toTab('Its jobs', {tab: 'jobs', contains: url}),
      source.quads > 0 && toTab('Its quality', {tab: 'quality', source: url})),
  ];
}

// The rest of the page is drawn again when the source has been fetched or changed.
export async function sourceControls(shown, signal) {
  const versionOf = ({history: [last], updated}) => JSON.stringify([last, updated]);
  async function load() {
    const {sources: [source]} = await look('sources', {url: shown.url}, signal);
    const isOutdated = !source || versionOf(source) !== versionOf(shown);
    if (isOutdated && !document.querySelector('dialog')) dispatchEvent(new Event('popstate'));
    return source;
  }
  const [region] =
    await Promise.all([liveRegion(load, controls, signal), styleSheet('operate.css')]);
  return h('section.card.manage', h('h2', 'Manage'), region);
}

// Held changes: what would go and what would come, and the question before they are accepted.
import {ask, theStore} from './asking.js';
import {h, later, text} from './dom.js';
import {count, cut, heading} from './format.js';
import {entityLink} from './links.js';
import {firstNamed, remark} from './rows.js';
import {look, lookAtAll, send} from './service.js';

const EXAMPLES = 10;

// The last fetch may have failed since.
export const causeOf = ({history, changes, trouble}) => ([...history, ...changes]
  .find(({result}) => result === (trouble === 'held' ? 'held' : 'failed')) || {}).error;

export const previewOf = ({url}, signal) => look('sources/held', {url}, signal);

function side(verb, {statements, examples}, nameOf, most) {
  const example = statement => h('li', nameOf(statement), statement.value !== statement.label &&
    h('small', ' · ', heading(statement.property_label), ': ', text(cut(statement.value, 80))));
  return h(statements ? `div.${verb}` : 'div',
    h('p', h('strong', statements ? count(statements, 'statement') : 'Nothing'), ` would ${verb}`,
      examples.length > 0 && statements > Math.min(examples.length, most) && ', such as'),
    examples.length > 0 && h('ul', examples.slice(0, most).map(example)));
}

const plainName = ({label}) => text(cut(label, 80));

// Only what is stored has a page to link to.
export const difference = (preview, most, nameOf = entityLink) => h('div.difference',
  side('go', preview.would_go, nameOf, most),
  side('come', preview.would_come, plainName, most));

// Asks about the held sources that `isMeant` picks. A crawl's changes are accepted all together.
export async function reviewHeld(isMeant) {
  const held = await lookAtAll('sources', {state: 'held'});
  const jobs = new Set(held.filter(isMeant).map(source => source.held_by));
  const sources = held.filter(source => jobs.has(source.held_by));
  if (!sources.length) throw new Error('That change is no longer held.');
  const statements = count(sources.reduce((sum, {quads}) => sum + quads, 0), 'statement');
  async function act() {
    for (const id of jobs) {
      await send('POST', `jobs/${id}/accept`);
      jobs.delete(id);
    }
    return `Accepted ${count(sources.length, 'change')}.`;
  }
  const compared = preview => difference(preview, EXAMPLES, plainName);
  return ask({
    title: `Accept ${count(sources.length, 'held change')}?`, verb: 'Accept', isGrave: true, act,
    body: [
      h('p', sources.length === 1 ? 'This source now has ' : 'These sources now have ',
        `${statements} in `, theStore(), '.',
        sources.length > jobs.size && ' A crawl’s changes are accepted together.'),
      firstNamed(sources, source => [text(source.url), remark(causeOf(source))]),
      sources.length === 1 && later('div', previewOf(sources[0]).then(compared), 'Comparing…')],
  });
}

// A source's size over time, and how each fetch went.
import {sizeChart} from './charts.js';
import {h, table, text} from './dom.js';
import {bytes, moment, number} from './format.js';
import {inPageWords} from './wording.js';

export const badge = state => h('span.badge', {'data-state': state}, state);

const eventRow = event => h('tr',
  h('td', moment(event.time)), h('td', badge(event.result)),
  [bytes(event.bytes), number(event.quads), `+${number(event.added)} −${number(event.removed)}`,
    number(event.skipped)].map(figure => h('td.figure', figure)),
  h('td', text(inPageWords(event.error || event.warning || ''))));

export function sourceHistory({history}) {
  const points = history.filter(({result}) => result === 'done' || result === 'unchanged')
    .map(({time, quads}) => ({time: Date.parse(time), value: quads})).reverse();
  return [
    points.length > 0 && sizeChart(points),
    table('History', ['When', 'Result', 'Size', 'Statements', 'Change', 'Skipped', 'Notes'],
      history.map(eventRow)),
  ];
}

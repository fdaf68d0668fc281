// Small charts. Sizes are set through the style object, which a strict policy allows.
import {h, svg} from './dom.js';
import {moment, number} from './format.js';

const MOST_TICKS = 10;

function bar(dimension, value, largest) {
  const element = h('span.bar');
  element.style[dimension] = `${100 * value / (largest || 1)}%`;
  return element;
}

const largestOf = items => Math.max(...items.map(({value}) => value));

// Upright bars, each {value, label, href, tick}, over an axis from `least` to `most`.
export const columnChart = (title, bars, least, most) =>
  h('div.columns', {role: 'group', 'aria-label': `Histogram of ${title}`},
    h('div', bars.map(({value, label, href, tick}, index) =>
      h('span', {'data-tick': index % Math.ceil(bars.length / MOST_TICKS) === 0 && tick},
        value > 0 && h('a', {href, title: label, 'aria-label': label},
          bar('height', value, largestOf(bars)))))),
    h('p', h('span', least), h('span', most)));

// Level bars, each {value, label}; a label may be an element.
export const barChart = items =>
  h('ol.bars', items.map(({value, label}) =>
    h('li', h('span', label), h('small', number(value)), bar('width', value, largestOf(items)))));

// Sizes {time, value}, oldest first. They are evenly spaced, since fetches come in bursts.
export function sizeChart(points) {
  const [width, height, pad] = [480, 110, 8];
  const [first, last] = [points[0], points[points.length - 1]];
  const x = point => pad + (width - 2 * pad) * (points.indexOf(point) + 1) / points.length;
  const y = ({value}) => height - (height - pad) * value / (largestOf(points) || 1);
  const line = `M${pad} ${y(first)}${points.map(point => `V${y(point)}H${x(point)}`).join('')}`;
  const label = `Statements over time: ${points.map(({value}) => number(value)).join(', ')}`;
  return h('figure.size',
    svg('svg', {viewBox: `0 0 ${width} ${height + pad}`, role: 'img', 'aria-label': label},
      svg('path.area', {d: `${line}V${height}H${pad}Z`}), svg('path.line', {d: line}),
      points.map(point => svg('circle', {cx: x(point), cy: y(point), r: 3.5},
        svg('title', `${moment(point.time)}: ${number(point.value)}`)))),
    h('figcaption', h('span', moment(first.time)),
      h('span', `at most ${number(largestOf(points))}`), h('span', moment(last.time))));
}

// A picture of an entity's best known neighbours, in two columns around it.
import {svg} from './dom.js';
import {cut} from './format.js';
import {entityAddress} from './links.js';

const [WIDTH, ROW, REACH] = [340, 42, 44];

function neighbour(link, index, total, middle) {
  const side = index % 2 ? 1 : -1;
  const rows = Math.ceil((total - index % 2) / 2);
  const x = WIDTH / 2 + side * REACH;
  const y = middle + (Math.floor(index / 2) - (rows - 1) / 2) * ROW;
  const label = {x: x + side * 10, 'text-anchor': side > 0 ? 'start' : 'end'};
  const meaning = link.inverse ? `${link.label} links here by ${link.property_label}` :
    `${link.property_label}: ${link.label}`;
  return svg(link.inverse ? 'a.inverse' : 'a', {href: entityAddress(link.iri)},
    svg('title', meaning),
    svg('path', {d: `M${WIDTH / 2} ${middle}Q${WIDTH / 2 + side * 10} ${y} ${x} ${y}`}),
    svg('circle', {cx: x, cy: y, r: 5}),
    svg('text', Object.assign({y}, label), cut(link.label, 17)),
    svg('text.how', Object.assign({y: y + 13}, label), cut(link.property_label, 20)));
}

export function neighbourPicture(related) {
  const height = Math.ceil(related.length / 2) * ROW + 8;
  return svg('svg.neighbours',
    {viewBox: `0 0 ${WIDTH} ${height}`, role: 'group', 'aria-label': 'Neighbours'},
    related.map((link, index) => neighbour(link, index, related.length, height / 2)),
    svg('circle.self', {cx: WIDTH / 2, cy: height / 2, r: 10}));
}

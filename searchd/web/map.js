// A map that can be dragged and zoomed, drawn from the built-in outlines of the Earth. Places that
// would overlap on the screen are gathered into one marker.
import {button, h, replace, styleSheet, svg} from './dom.js';
import {cities, land, rivers, side} from './earth.js';
import {count, cut, grouped, number} from './format.js';
import {entityLink} from './links.js';

const CELL = 52; // pixels that a marker keeps to itself
const MOST_SCALE = 400; // pixels for a unit of the outlines
const LONE_SCALE = 1.2; // shows the lands around a single place
const RULER = 100; // pixels, at most
const EQUATOR_KM = 40075;
const LISTED = 50;
const KEYS = {ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1]};

const within = (value, least, most) => Math.min(Math.max(value, least), most);
const xOf = long => (long / 360 + 0.5) * side;
const yOf = lat =>
  (0.5 - Math.asinh(Math.tan(within(lat, -85, 85) * Math.PI / 180)) / (2 * Math.PI)) * side;
const longOf = x => within((x / side - 0.5) * 360, -180, 180);
const latOf = y => Math.atan(Math.sinh((0.5 - y / side) * 2 * Math.PI)) * 180 / Math.PI;

const towns = cities.map(([label, lat, long, rank]) => ({label, rank, x: xOf(long), y: yOf(lat)}))
  .sort((a, b) => a.rank - b.rank);

function extentOf(points) {
  const ends = (axis, pick) => points.map(point => point[axis]).reduce((a, b) => pick(a, b));
  return {left: ends('x', Math.min), right: ends('x', Math.max),
    top: ends('y', Math.min), bottom: ends('y', Math.max)};
}

function canBeParted(points) {
  const {left, right, top, bottom} = extentOf(points);
  return Math.max(right - left, bottom - top) * MOST_SCALE > CELL;
}

const meanOf = (points, axis) => points.reduce((sum, it) => sum + it[axis], 0) / points.length;

class Chart {
  constructor(places, label, {view, onmove = () => {}}) {
    this.points = places.map(it => Object.assign({x: xOf(it.long), y: yOf(it.lat)}, it));
    this.view = view; // {x, y, scale}, of the middle
    this.onmove = onmove;
    this.pointers = new Map();
    this.earth = svg('svg.earth', {'aria-hidden': 'true'},
      svg('path.land', {d: land}), svg('path.rivers', {d: rivers}));
    this.names = h('div.names', {'aria-hidden': 'true'});
    this.markers = h('div');
    this.ruler = h('small.ruler');
    this.popup = h('div.card.popup', {hidden: true, tabindex: -1});
    const zoom = (sign, name, factor) => h('button.plain',
      {type: 'button', 'aria-label': name, onclick: () => this.zoom(factor)}, sign);
    this.surface = h('div.surface', {
      role: 'group', 'aria-label': `${label}. Arrow keys move it.`, tabindex: 0,
      onpointerdown: event => this.grab(event), onpointermove: event => this.drag(event),
      onlostpointercapture: event => this.pointers.delete(event.pointerId),
      onwheel: event => this.wheel(event), ondblclick: event => this.zoom(2, event),
    }, this.earth, this.names, this.markers);
    this.element = h('div.map', {onkeydown: event => this.press(event)}, this.surface,
      h('div.zoom', zoom('+', 'Zoom in', 2), zoom('−', 'Zoom out', 0.5)), this.ruler,
      this.popup, h('small.credit', 'Made with Natural Earth'));
    new ResizeObserver(() => this.resize()).observe(this.surface);
  }

  resize() {
    [this.width, this.height] = [this.surface.clientWidth, this.surface.clientHeight];
    if (!this.width) return;
    this.view = this.view ||
      this.fitting(this.points, canBeParted(this.points) ? MOST_SCALE : LONE_SCALE);
    this.draw();
  }

  fitting(points, mostScale) {
    const {left, right, top, bottom} = extentOf(points);
    const scale = Math.min((this.width - 2 * CELL) / (right - left),
      (this.height - 2 * CELL) / (bottom - top), mostScale);
    return {x: (left + right) / 2, y: (top + bottom) / 2, scale};
  }

  move({x, y, scale}) {
    this.view = {x: within(x, 0, side), y: within(y, 0, side), scale};
    this.popup.hidden = true;
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
    this.onmove();
  }

  pan(right, down) {
    const {x, y, scale} = this.view;
    this.move({x: x - right / scale, y: y - down / scale, scale});
  }

  // What lies under the pointer stays there.
  zoom(factor, pointer) {
    const {x, y, scale: before} = this.view;
    const scale = within(before * factor, Math.min(this.height / side, before), MOST_SCALE);
    const {left, top} = this.surface.getBoundingClientRect();
    const [right, down] = pointer ?
      [pointer.clientX - left - this.width / 2, pointer.clientY - top - this.height / 2] : [0, 0];
    const shift = 1 / before - 1 / scale;
    this.move({x: x + right * shift, y: y + down * shift, scale});
  }

  grab(event) {
    if (event.target.closest('button')) return;
    this.surface.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, event);
  }

  drag(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    this.pointers.set(event.pointerId, event);
    const other = [...this.pointers.values()].find(pointer => pointer !== event);
    const apart = it => Math.hypot(it.clientX - other.clientX, it.clientY - other.clientY) || 1;
    if (other) this.zoom(apart(event) / apart(last), other);
    else this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
  }

  // Until the map is clicked, the wheel scrolls the page.
  wheel(event) {
    if (!event.ctrlKey && !this.element.contains(document.activeElement)) return;
    event.preventDefault();
    this.zoom(2 ** within(-event.deltaY / 200, -1, 1), event);
  }

  press(event) {
    const factor = {'+': 2, '=': 2, '-': 0.5}[event.key];
    if (event.key === 'Escape') this.popup.hidden = true;
    else if (event.ctrlKey || event.metaKey || event.altKey) return;
    else if (this.popup.contains(event.target)) return;
    else if (KEYS[event.key]) this.pan(...KEYS[event.key].map(step => 2 * CELL * step));
    else if (factor) this.zoom(factor);
    else return;
    event.preventDefault();
    this.surface.focus();
  }

  // South, west, north and east of what is in sight.
  box() {
    const {x, y, scale} = this.view;
    const [across, down] = [this.width / 2 / scale, this.height / 2 / scale];
    return [latOf(y + down), longOf(x - across), latOf(y - down), longOf(x + across)]
      .map(degrees => Number(degrees.toFixed(scale > 4 ? 4 : 2)));
  }

  onScreen({x, y}) {
    return [(x - this.view.x) * this.view.scale + this.width / 2,
      (y - this.view.y) * this.view.scale + this.height / 2];
  }

  isInSight(point) {
    const [left, top] = this.onScreen(point);
    return left >= 0 && left <= this.width && top >= 0 && top <= this.height;
  }

  placed(element, point) {
    [element.style.left, element.style.top] = this.onScreen(point).map(pixels => `${pixels}px`);
    return element;
  }

  open(members) {
    if (canBeParted(members) && this.view.scale < MOST_SCALE) {
      const closer = this.fitting(members, MOST_SCALE);
      this.move(Object.assign(closer,
        {scale: within(closer.scale, this.view.scale * 2, MOST_SCALE)}));
      return this.surface.focus();
    }
    const close = () => {
      this.popup.hidden = true;
      this.surface.focus();
    };
    replace(this.popup, h('ul', members.slice(0, LISTED).map(it => h('li', entityLink(it)))),
      members.length > LISTED && h('p.note', `And ${number(members.length - LISTED)} more.`),
      button('Close', close, 'quiet')).hidden = false;
    this.popup.focus();
  }

  // Points share a cell of the screen, and then neighbouring cells join if their markers touch.
  clusters() {
    const size = CELL / this.view.scale;
    const cells = grouped(this.points.filter(point => this.isInSight(point)),
      ({x, y}) => `${Math.floor(x / size)} ${Math.floor(y / size)}`);
    const found = [];
    for (const members of [...cells.values()].sort((a, b) => b.length - a.length)) {
      const [x, y] = [meanOf(members, 'x'), meanOf(members, 'y')];
      const near = found.find(other => Math.hypot(other.x - x, other.y - y) < size * 0.8);
      if (near) near.members = near.members.concat(members);
      else found.push({x, y, members});
    }
    return found;
  }

  marker(cluster) {
    const {members} = cluster;
    const name = members.length > 1 ? count(members.length, 'result') : members[0].label;
    return this.placed(h(members.length > 1 ? 'button.marker.many' : 'button.marker',
      {type: 'button', title: name, 'aria-label': name, onclick: () => this.open(members)},
      members.length > 1 && number(members.length)), cluster);
  }

  // The names of lone places and of the greatest towns, where there is room for them.
  placeNames(clusters) {
    const taken = [...clusters];
    const hasRoom = (point, across) => taken.every(other => other === point ||
      Math.abs(other.x - point.x) * this.view.scale > across ||
      Math.abs(other.y - point.y) * this.view.scale > 28);
    const lone = clusters.filter(cluster => cluster.members.length === 1 && hasRoom(cluster, 150));
    const great = towns.filter(town => town.rank <= 1 + this.view.scale * 8 && this.isInSight(town))
      .filter(town => hasRoom(town, 80) && taken.push(town));
    return [great.map(town => this.placed(h('span.town', town.label), town)),
      lone.map(it => this.placed(h('span.lone', cut(it.members[0].label, 24)), it))];
  }

  // A round distance, true at the middle of the map.
  drawRuler() {
    const {y, scale} = this.view;
    const metresPerPixel = 1000 * EQUATOR_KM * Math.cos(latOf(y) * Math.PI / 180) / side / scale;
    const power = 10 ** Math.floor(Math.log10(RULER * metresPerPixel));
    const metres = [5, 2, 1].map(digit => digit * power).find(it => it <= RULER * metresPerPixel);
    replace(this.ruler, metres < 1000 ? `${metres} m` : `${number(metres / 1000)} km`)
      .style.width = `${metres / metresPerPixel}px`;
  }

  draw() {
    const {x, y, scale} = this.view;
    const [across, down] = [this.width / scale, this.height / scale];
    this.earth.setAttribute('viewBox', [x - across / 2, y - down / 2, across, down].join(' '));
    const clusters = this.clusters();
    replace(this.names, this.placeNames(clusters));
    this.drawRuler();
    replace(this.markers, clusters.map(cluster => this.marker(cluster)));
  }
}

// Places are {iri, label, lat, long}. The result has an `element`, its `view` and its `box()`.
// Options are a `view` to start from in place of all the places, and an `onmove` function.
export async function mapOf(places, label, options = {}) {
  await styleSheet('map.css');
  return new Chart(places, label, options);
}

// Regions that follow the service. Each is drawn afresh and then patched into the page, so what has
// not changed keeps its elements, and with them the focus, the scroll and any click under way.
import {h} from './dom.js';

const POLL_MS = 1000;
const REST_PER_WORK = 10; // so that a slow answer is asked for seldom
const LONGEST_REST_MS = 30000;
const POINTER_REST_MS = 1500;

const keyOf = node => node.dataset && node.dataset.key;

// A control keeps its listeners, so it can only stand in for its very double.
const canBecome = (old, fresh) => old.nodeName === fresh.nodeName &&
  (!['BUTTON', 'INPUT'].includes(old.nodeName) || old.isEqualNode(fresh));

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return old;
  if (old.nodeType === Node.TEXT_NODE) return Object.assign(old, {data: fresh.data});
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== 'open') old.removeAttribute(name);
  }
  for (const {name, value} of fresh.attributes) old.setAttribute(name, value);
  patchChildren(old, fresh);
  return old;
}

// Children are matched by their `data-key`, and those without one in order.
function patchChildren(parent, fresh) {
  const unused = [...parent.childNodes];
  const wanted = [...fresh.childNodes].map(child => {
    const at = unused.findIndex(old => keyOf(old) === keyOf(child) && canBecome(old, child));
    return at < 0 ? child : patch(unused.splice(at, 1)[0], child);
  });
  for (const child of unused) child.remove();
  wanted.forEach((child, at) => {
    if (parent.childNodes[at] !== child) parent.insertBefore(child, parent.childNodes[at] || null);
  });
}

// If the control that has the focus goes, its row's first button takes over, or else the region.
export function redraw(region, content) {
  const focused = region.contains(document.activeElement) && document.activeElement;
  const row = focused && focused.closest('li');
  patchChildren(region, h('div', content));
  if (!focused || document.activeElement === focused) return;
  const heir = [focused, row && row.querySelector('button'), region]
    .find(control => control && control.isConnected);
  heir.focus({preventScroll: true});
}

const wakers = new Set();
let actions = 0;

// For after an action, whose effect should show at once.
export function updateNow() {
  actions++;
  for (const wake of wakers) wake();
}

function rest(milliseconds) {
  let waker;
  return new Promise(wake => {
    wakers.add(waker = wake);
    setTimeout(wake, milliseconds);
  }).finally(() => wakers.delete(waker));
}

// A region that shows draw(await load()) until the signal aborts. It comes once it is first drawn.
export async function liveRegion(load, draw, signal) {
  let [shown, pointedAt, restMs, actionsSeen] = [null, -Infinity, POLL_MS, actions];
  const notePointer = () => pointedAt = performance.now();
  const region = h('div.live', {tabindex: -1, onpointermove: notePointer});
  async function update() {
    const started = performance.now();
    actionsSeen = actions;
    const failure = await load().then(data => void (shown = data), error => error);
    restMs = Math.min(POLL_MS + (performance.now() - started) * REST_PER_WORK, LONGEST_REST_MS);
    redraw(region, [failure && h('p.problem', {'data-key': 'failure'}, failure.message),
      shown && draw(shown)]);
  }
  async function follow() {
    while (!signal.aborted) {
      if (actionsSeen === actions) await rest(restMs);
      const isUrgent = actionsSeen !== actions;
      // Rows must not move from under a hand that is about to press one.
      const isAimedAt = performance.now() - pointedAt < POINTER_REST_MS;
      if (!signal.aborted && (isUrgent || !(document.hidden || isAimedAt))) await update();
    }
  }
  await update();
  follow();
  return region;
}

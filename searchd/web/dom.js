// Builds elements. Strings only ever become text nodes or attribute values, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, '');
    // An option with no value attribute would send its label instead.
    else if (shown(value) || (name === 'value' && value === '')) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity).filter(shown)) element.append(child);
  return element;
}

const shown = value => value !== undefined && value !== null && value !== false && value !== '';

function build(create, name, rest) {
  const [tag, ...classes] = name.split('.');
  const element = create(tag);
  if (classes.length) element.setAttribute('class', classes.join(' '));
  const attributes = rest[0] && rest[0].constructor === Object ? rest.shift() : {};
  return fill(element, attributes, rest);
}

// h('a.chip', {href}, 'text', ...children). The attributes are optional.
export const h = (name, ...rest) => build(tag => document.createElement(tag), name, rest);
export const svg = (name, ...rest) =>
  build(tag => document.createElementNS('http://www.w3.org/2000/svg', tag), name, rest);

export function replace(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

// Others' text, which may run right to left without disturbing its neighbours.
export const text = value => h('bdi', value);

export const isWebUrl = url => /^https?:\/\//i.test(url);

// Only http and https become links; javascript: and the like stay text.
export const outsideLink = (url, label = url) =>
  isWebUrl(url) ? h('a', {href: url, rel: 'noreferrer nofollow ugc'}, text(label)) : text(label);

export const joined = (items, separator) =>
  items.map((item, index) => (index ? [separator, item] : item));

export const button = (label, onclick, kind = 'plain') =>
  h(`button.${kind}`, {type: 'button', onclick}, label);

export const field = (label, control) => h('label.field', h('span', label), control);

export const section = (title, ...children) => h('section', h('h2', title), children);

export const problem = error => h('p.problem', {role: 'alert'}, error.message);

// A form that hands its fields to `submit`, and shows what that throws.
export function form(name, submit, ...children) {
  const outcome = h('div.outcome', {'aria-live': 'polite'});
  async function onsubmit(event) {
    event.preventDefault();
    try {
      replace(outcome, await submit(Object.fromEntries(new FormData(event.target))));
    } catch (error) {
      replace(outcome, problem(error));
    }
  }
  return h(name, {onsubmit}, children, outcome);
}

// A menu whose first line is its prompt. Options are [value, label]. Keys that move through it
// while it is closed only look, and Enter chooses.
export function menu(label, options, choose, chosen = '') {
  const element = h('select', {'aria-label': label}, h('option', {value: ''}, label),
    options.map(([value, name]) => h('option', {value, selected: value === chosen}, name)));
  let [applied, isLooking] = [element.value, false];
  const apply = () => choose(applied = element.value);
  function look(event) {
    if (event.key === 'Enter' && element.value !== applied) {
      event.preventDefault();
      apply();
    }
    isLooking = event.key !== 'Enter';
    setTimeout(() => isLooking = false);
  }
  return fill(element, {
    onkeydown: look, onkeypress: look, onchange: () => isLooking || apply(),
    onblur: () => element.value = applied,
  }, []);
}

export const table = (label, headings, rows) =>
  h('div.scroller', {role: 'group', 'aria-label': label, tabindex: 0},
    h('table', h('thead', h('tr', headings.map(heading => h('th', {scope: 'col'}, heading)))),
      h('tbody', rows)));

// The first few items, and a button that adds the rest.
export function firstFew(list, items, count) {
  const expand = event => {
    event.target.parentNode.remove();
    const rest = items.slice(count);
    fill(list, {}, rest);
    rest[0].tabIndex = -1;
    rest[0].focus();
  };
  if (items.length <= count + 1) return fill(list, {}, items);
  return fill(list, {}, [items.slice(0, count),
    h('li', button(`${items.length - count} more`, expand, 'quiet'))]);
}

// For work that can wait until what the reader asked for is on the screen.
export const painted = () =>
  new Promise(done => (document.hidden ? done() : requestAnimationFrame(() => setTimeout(done))));

const unfilled = new Set();

// A place that fills itself when the promise settles.
export function later(name, promise, ...meanwhile) {
  const place = h(name, {'aria-busy': 'true'}, meanwhile);
  const filled = promise.catch(error => error.name !== 'AbortError' && problem(error))
    .then(content => {
      replace(place, content).removeAttribute('aria-busy');
      unfilled.delete(filled);
    });
  unfilled.add(filled);
  return place;
}

export async function allFilled() {
  while (unfilled.size) await Promise.all(unfilled);
}

const sheets = new Map();

// Loads one of the site's style sheets, for a page that the others do without.
export function styleSheet(name) {
  const href = new URL(name, document.querySelector('link[rel=icon]').href);
  if (!sheets.has(name)) {
    sheets.set(name, new Promise(done =>
      document.head.append(h('link', {rel: 'stylesheet', href, onload: done, onerror: done}))));
  }
  return sheets.get(name);
}

// The address bar holds the whole state of a view. Addresses are relative, for path prefixes.
import {spotOf} from './spot.js';

export const here = () => Object.fromEntries(new URLSearchParams(location.search));

// An array repeats its parameter.
export function queryString(parameters) {
  const given = Object.entries(parameters)
    .flatMap(([name, values]) => [values].flat().map(value => [name, value]))
    .filter(([, value]) => value !== undefined && value !== '');
  return given.length ? `?${new URLSearchParams(given)}` : '';
}

// Another view of the same store, in the same language.
export function address(parameters = {}) {
  const {store, lang} = here();
  return `./${queryString(Object.assign({store, lang}, parameters))}`;
}

// OpenRefine leaves the +, & and # of an id as they are, so its links hold the id in the fragment.
export function readReconciledId() {
  const id = location.hash.replace(/^#reconciled=/, '');
  if (id === location.hash) return;
  const entity = new URLSearchParams(`id=${id.replace(/[+&]/g, encodeURIComponent)}`).get('id');
  history.replaceState(null, '', address({entity}));
}

// This view with some changes, from its first page.
export const changed = changes =>
  address(Object.assign({}, (history.state || {}).implied, here(), {offset: ''}, changes));

// Keeps something with this step of the history, for when the reader comes back to it.
export const remember = state => history.replaceState(Object.assign({}, history.state, state), '');

// Parameters that the address lacks and its changes should keep, such as a question's order.
export const imply = implied => remember({implied});

function subjectOf(url) {
  const {searchParams} = new URL(url, location.href);
  return ['page', 'entity', 'term', 'document'].map(name => searchParams.get(name)).join();
}

// When a control inside an element with `data-stays` changes its page, the reader keeps their spot.
export function go(url, control = document.activeElement) {
  const spot = spotOf(control);
  remember({spot});
  const stays = spot.region && subjectOf(url) === subjectOf(location.href);
  history.pushState(stays ? {spot} : {}, '', url);
  window.dispatchEvent(new PopStateEvent('popstate'));
}

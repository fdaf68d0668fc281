// Shows the view that the address names. A view is an async function from the address's parameters
// and a signal, which aborts when the reader moves on, to {title, content}. It may add the id of
// an element to `focus`, and a function `attached`, to be called once the content is on the page.
import {get, hasToken} from './api.js';
import {focusBox, searchBox, setQuery} from './box.js';
import {allFilled, h, later, menu, problem, replace} from './dom.js';
import {homeView} from './home.js';
import {languageMenu} from './language.js';
import {pictureSwitch} from './pictures.js';
import {address, go, here, readReconciledId} from './place.js';
import {resultsView} from './results.js';
import {returnTo} from './spot.js';

const PATIENCE_MS = 300;
const SITE_TITLE = document.title;
const element = id => document.getElementById(id);
const main = element('main');

const lazyViews = new Map([
  ['entity', () => import('./entity.js')],
  ['term', () => import('./term.js')],
  ['document', () => import('./document.js')],
  ['facet', () => import('./facet.js')],
  ['sparql', () => import('./console.js')],
  ['syntax', () => import('./syntax.js')],
  ['statistics', () => import('./statistics.js')],
  ['evidence', () => import('./evidence.js')],
  ['operate', () => import('./operate.js')],
]);
const MENU = [['syntax', 'Syntax'], ['sparql', 'SPARQL'], ['statistics', 'Statistics'],
  ['evidence', 'Evidence']];

function viewName(place) {
  if (lazyViews.has(place.page)) return place.page;
  return ['entity', 'term', 'document', 'facet', 'q'].find(name => place[name]) || 'home';
}

async function failureView(error) {
  const signIn = error.status === 401 && (await import('./signin.js')).signInForm();
  const title = {401: 'This store is private', 404: 'Not found'}[error.status] || 'That failed';
  return {title, content: h('div.page', h('h1', title), signIn || problem(error),
    error.status === 404 && h('p', h('a', {href: address()}, 'See what is here'), '.'))};
}

async function render(name, place, signal) {
  if (name === 'home') return homeView(place, signal);
  if (name === 'q') return resultsView(place, signal);
  return (await lazyViews.get(name)()).view(place, signal);
}

function showMenu(current) {
  element('brand').href = address();
  const pages = hasToken() ? [...MENU, ['operate', 'Operate']] : MENU;
  replace(element('pages'), pages.map(([page, label]) =>
    h('a', {href: address({page}), 'aria-current': page === current && 'page'}, label)));
}

let shownLanguage = null; // which the footer's links and the language menu carry
let leaving = new AbortController();

async function show() {
  leaving.abort();
  leaving = new AbortController();
  const {signal} = leaving;
  const place = here();
  const name = viewName(place);
  const wasTyping = searchBox.contains(document.activeElement);
  setQuery(place.q || '');
  main.setAttribute('aria-busy', 'true');
  const view = await render(name, place, signal).catch(failureView);
  const {spot} = history.state || {};
  // A page that the reader knows should not come back in pieces.
  if (spot) await Promise.race([allFilled(), new Promise(done => setTimeout(done, PATIENCE_MS))]);
  if (signal.aborted) return;
  document.title = view.title ? `${view.title} – ${SITE_TITLE}` : SITE_TITLE;
  document.body.dataset.view = name;
  showMenu(name);
  if (shownLanguage !== (place.lang || '')) showFooter();
  replace(main, view.content).removeAttribute('aria-busy');
  const boxHome = element('big-box') || element('box');
  if (searchBox.parentNode !== boxHome) boxHome.append(searchBox);
  replace(element('announcer'), view.announcement || view.title);
  if (view.caret !== undefined) focusBox(view.caret);
  else if (wasTyping || name === 'home') focusBox();
  else (element(view.focus) || main).focus({preventScroll: true});
  if (view.attached) view.attached();
  if (!spot) {
    window.scrollTo(0, 0);
    if (view.landmark && element(view.landmark)) element(view.landmark).scrollIntoView();
  } else if (!returnTo(spot)) {
    const focused = document.activeElement;
    await allFilled();
    if (!signal.aborted && document.activeElement === focused) returnTo(spot, true);
  }
}

function followInPlace(event) {
  const link = event.target.closest('a');
  const href = link && link.getAttribute('href');
  if (href && href.startsWith('#')) element(href.slice(1)).focus();
  else if (!href || !href.startsWith('./')) return;
  else if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  else go(href, link);
  event.preventDefault();
}

async function showFooter() {
  shownLanguage = here().lang || '';
  replace(element('language'), later('span', languageMenu()));
  const footer = replace(element('bottom'), h('a', {href: 'openapi.json'}, 'API'),
    !hasToken() && h('a', {href: address({page: 'operate'})}, 'Sign in'), pictureSwitch());
  const {stores} = await get('stores', {store: ''}).catch(() => ({stores: []}));
  if (stores.every(store => store === 'default')) return;
  footer.append(menu('Store', stores.map(store => [store, store]),
    store => location.assign(address({store})), here().store || 'default'));
}

history.scrollRestoration = 'manual';
document.addEventListener('click', followInPlace);
window.addEventListener('popstate', show);
readReconciledId();
show();

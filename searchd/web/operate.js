// The operator's pages, and the frame around them. A tab is a function from the address's
// parameters and a signal to its content.
import {addTab} from './adding.js';
import {hasToken} from './api.js';
import {storeName} from './asking.js';
import {changesTab} from './changes.js';
import {button, h, menu, problem, styleSheet} from './dom.js';
import {jobsTab} from './jobs.js';
import {overviewTab} from './overview.js';
import {address} from './place.js';
import {qualityTab} from './quality.js';
import {look} from './service.js';
import {roleOfToken, signInForm, signOut} from './signin.js';
import {sourcesTab} from './sources.js';
import {storeAddress, storesTab} from './stores.js';
import {withheldTab} from './withheld.js';

const TABS = [
  ['', 'Overview', overviewTab], ['add', 'Add', addTab], ['sources', 'Sources', sourcesTab],
  ['jobs', 'Jobs', jobsTab], ['changes', 'Changes', changesTab], ['quality', 'Quality', qualityTab],
  ['withheld', 'Withheld', withheldTab], ['stores', 'Stores', storesTab],
];

const frame = (controls, ...content) => h('div.page.broad.operate',
  h('div.title', h('h1', 'Operate ', h('span.store', storeName())),
    h('div.actions', controls, button('Sign out', signOut))), content);

async function storeMenu(tab, signal) {
  const others = (await look('stores', {}, signal)).stores.filter(name => name !== storeName());
  return others.length > 0 && menu('Another store', others.map(name => [name, name]),
    store => location.assign(storeAddress(store, tab)));
}

async function operatorView(place, signal) {
  const [current, title, draw] = TABS.find(([tab]) => tab === place.tab) || TABS[0];
  const [stores, content] = await Promise.all(
    [storeMenu(current, signal), Promise.resolve(draw(place, signal)).catch(problem)]);
  const links = TABS.map(([tab, label]) =>
    h('a', {href: address({page: 'operate', tab}), 'aria-current': tab === current && 'page'},
      label));
  return {title: `${title} of ${storeName()}`, content: frame(stores,
    h('nav.tabs', {'aria-label': 'Operate', 'data-stays': 'tabs'}, links), content)};
}

const publisherView = async (place, signal) => ({title: 'Operate', content: frame(null,
  h('p.notice', 'This is not the main token. It can fetch only the addresses that the settings ',
    'allow it, into their store.'),
  await addTab(place, signal, false))});

export async function view(place, signal) {
  const [role] = await Promise.all([hasToken() && roleOfToken(), styleSheet('operate.css')]);
  if (role) return (role === 'operator' ? operatorView : publisherView)(place, signal);
  return {title: 'Operate', content: h('div.page', h('h1', 'Operate'),
    hasToken() && h('p.notice', 'The service no longer accepts your token.'), signInForm(true))};
}

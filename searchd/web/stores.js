// The stores of the data folder: making one, saying who may read it, and dropping it.
import {actionButton, ask, storeName, theStore} from './asking.js';
import {field, form, h} from './dom.js';
import {bytes, count} from './format.js';
import {badge} from './history.js';
import {liveRegion} from './live.js';
import {here, queryString} from './place.js';
import {remark, row, rows} from './rows.js';
import {look, send} from './service.js';

// It loads the whole page, since the frame around every view belongs to one store.
export const storeAddress = (store, tab) =>
  location.pathname + queryString({store, lang: here().lang, page: 'operate', tab});

const allStores = async signal => (await look('stores', {details: true}, signal)).stores;

async function sizeOf(name) {
  const store = (await allStores()).find(each => each.name === name);
  if (!store) throw new Error(`There is no store ${name} now.`);
  return store.error ? 'whatever it holds' :
    `${count(store.quads, 'statement')} from ${count(store.sources, 'source')}`;
}

async function setPrivate(name, isPrivate) {
  await send('POST', `stores/${name}`, {private: isPrivate});
  return `The store ${name} is ${isPrivate ? 'private' : 'public'}.`;
}

const publish = async name => ask({
  title: `Make ${name} public?`, verb: 'Make public', isGrave: true,
  body: h('p', 'Anyone who reaches this service can then read ', theStore(name),
    `, with ${await sizeOf(name)}.`),
  act: () => setPrivate(name, false),
});

const drop = async name => ask({
  title: `Drop ${name}?`, verb: 'Drop', isGrave: true,
  body: [h('p', 'This removes ', theStore(name), ` for good, with ${await sizeOf(name)}, its `,
    'history and its schedules. Only a backup can bring it back.'),
  field('Type its name', h('input', {name: 'typed', required: true, autocomplete: 'off'}))],
  async act({typed}) {
    if (typed.trim() !== name) throw new Error(`That is not “${name}”.`);
    await send('DELETE', `stores/${name}`);
    if (name === storeName()) location.assign(storeAddress('', 'stores'));
    return `Dropped the store ${name}.`;
  },
});

function storeRow(store) {
  const {name, error} = store;
  return row({
    key: name,
    title: [h('a', {href: storeAddress(name)}, name), ' ', store.private && badge('private'),
      store.paused && badge('paused')],
    notes: [remark(error, 'cause'),
      store.declared_private && h('p.note', 'The settings keep it private.')],
    facts: !error && [h('p', count(store.quads, 'statement')),
      h('p.note', `${count(store.sources, 'source')}, ${bytes(store.bytes)}`)],
    buttons: [
      !store.private && actionButton('Make private', () => setPrivate(name, true), name),
      store.private && !store.declared_private &&
        actionButton('Make public', () => publish(name), name),
      actionButton('Drop', () => drop(name), name)],
  });
}

const storeList = stores =>
  (stores.length ? rows(stores.map(storeRow)) : h('p.nothing', 'There are no stores yet.'));

async function makeStore(fields) {
  const {name} = await send('POST', 'stores', Object.assign(fields, {name: fields.name.trim()}));
  return h('p.note', `Made the store ${name}. `,
    h('a', {href: storeAddress(name, 'add')}, 'Add sources to it'), '.');
}

export const storesTab = async (place, signal) => [
  await liveRegion(() => allStores(signal), storeList, signal),
  form('form.card.add', makeStore, h('h2', 'Make a store'),
    h('div.fields',
      field('Name, of lower-case letters, digits, - and _',
        h('input', {name: 'name', required: true, spellcheck: 'false', autocapitalize: 'off'})),
      h('label.check', h('input', {name: 'private', type: 'checkbox'}), 'Only with a token')),
    h('button.primary', 'Make the store')),
];

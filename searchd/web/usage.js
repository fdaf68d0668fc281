// The ranked lists in the views of terms, documents and the store.
import {barChart} from './charts.js';
import {h, section, text} from './dom.js';
import {count, cut, lastPart, number} from './format.js';
import {documentAddress, termAddress} from './links.js';
import {address, changed, here} from './place.js';

const SHORT_LIST = 10;
const LONG_LIST = 200;

export const listLimit = place => (place.lists ? LONG_LIST : SHORT_LIST);

const link = (href, {value, label}) => h('a', {href, title: value}, text(cut(label, 80)));

// Terms of different vocabularies often share a label, so each names its own.
function vocabularyOf(iri) {
  const space = iri.slice(0, iri.lastIndexOf(lastPart(iri)));
  return cut(lastPart(space.replace(/(\/(v?[\d.]+|ns|terms|core|ontology))*[/#]$/, '')), 24);
}

export const asTerm = item => [link(termAddress(item.value), item),
  h('span.tag', text(item.prefix || vocabularyOf(item.value)))];
export const asDocument = item => link(documentAddress(item.value), item);
export const asNamespace = item => link(address({q: `ns:<${item.value}>`}), item);
export const asSite = item =>
  (item.value ? link(address({q: `site:${item.value}`, kind: 'document'}), item) : item.label);
export const asText = item => text(item.label);

function card(title, list, body, note) {
  const more = list.items.length < list.total && !here().lists &&
    h('p.more', h('a', {href: changed({lists: 'long'})}, 'Longer lists'));
  return h('div.card', {'data-stays': title}, section([title, h('small', number(list.total))],
    note && h('p.note', note), body, more));
}

// Bars of one of the items' counts. An absent or empty list gives nothing.
export const chartCard = (title, list, show, measure = 'statements', note = '') =>
  Boolean(list && list.total) && card(title, list,
    barChart(list.items.map(item => ({value: item[measure], label: show(item)}))), note);

export const listCard = (title, list, show) => Boolean(list && list.total) &&
  card(title, list, h('ul.terms', list.items.map(item => h('li', h('span', show(item)),
    item.documents > 0 && h('small', count(item.statements, 'use'))))));

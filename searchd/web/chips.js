// The query that was run, as chips. Each can be taken out, or opened to be explained and edited.
import {field, form, h, joined, later, text} from './dom.js';
import {bareLabel, cut, distinct, lastPart} from './format.js';
import {entityAddress, labelsOf} from './links.js';
import {changed, go} from './place.js';
import {edited, parsed, pieces} from './query.js';
import {rangeLabel, rangeOf} from './ranges.js';

const SHOWN_TERMS = 6;
const IRI = /<([a-z][^<>\s]*:[^<>\s]*)>/gi;
const SIGNS = {':': ': ', '=': ': ', '==': ': ', '>=': ' ≥ ', '<=': ' ≤ ', '>': ' > ', '<': ' < '};

export function inWords(piece, labels) {
  const {name, sign, value} = parsed(piece) || {};
  const named = words => words.replace(IRI, (all, iri) => labels[iri] || lastPart(iri));
  if (!name) {
    return named(piece).replace(/^\(([^()]*)\)$/, '$1').replace(/^(-|NOT )/, 'not ')
      .replace(/ OR /g, ' or ');
  }
  if (name === 'box') return 'in the chosen area';
  if (name === 'iri' || name === 'any') return named(value);
  if (value === '*') return `with ${bareLabel(named(name))}`;
  const range = /date|year/i.test(name) || value.includes('..<') ?
    rangeOf({value, clause: piece}) : null;
  const unquoted = value.replace(/^"([^]*)"(@[\w-]+|\^\^.*)?$/, '$1')
    .replace(/\\u([0-9A-F]{4})/g, (all, code) => String.fromCharCode(parseInt(code, 16)));
  return bareLabel(named(name)) + SIGNS[sign] +
    (range ? rangeLabel(range) : named(unquoted).replace(/ OR /g, ' or ')
      .replace(/(\d)\.\.(-?\d)/, '$1 to $2'));
}

function terms(kind, iris = [], labels, total = iris.length) {
  const named = distinct(iris, iri => labels[iri] || iri).slice(0, SHOWN_TERMS);
  const links = named.map(iri =>
    h('a', {href: entityAddress(iri), title: iri}, text(labels[iri] || lastPart(iri))));
  return iris.length > 0 &&
    h('p', kind, joined(links, ', '), total > named.length && ` (${total} in all)`);
}

function chip(all, piece, readings) {
  const labels = Object.assign({}, ...readings.map(reading => reading.labels));
  const unnamed = [...piece.matchAll(IRI)].map(([, iri]) => iri).filter(iri => !labels[iri]);
  const words = more => cut(inWords(piece, Object.assign({}, labels, more)), 70);
  const replaced = clause =>
    changed({q: edited(all.map(each => (each === piece ? clause : each)).join(' '), () => false)});
  const edit = form('form.inline', ({clause}) => go(replaced(clause.trim())),
    field('Change it', h('input', {name: 'clause', value: piece, spellcheck: 'false'})),
    h('button.plain', 'Apply'));
  const details = h('details', {name: 'chip'},
    h('summary', unnamed.length ? later('bdi', labelsOf(unnamed).then(words), words()) :
      text(words())),
    h('div.card', edit, readings.map(({classes, class_count: total, properties, note}) => [
      terms('Classes: ', classes, labels, total) || terms('Properties: ', properties, labels),
      note && h('p.note', note)])));
  function onkeydown({key}) {
    if (key !== 'Escape') return;
    details.open = false;
    details.firstChild.focus();
  }
  return h('li', {onkeydown}, details,
    h('a.remove', {href: replaced(''), 'aria-label': `Remove ${words()}`}, '×'));
}

const readingsOf = (piece, understood) => understood.filter(({clause}) => piece.includes(clause));

// The pieces of a query, with neighbouring words as one.
export function chipPieces(q, understood) {
  const isWords = piece => piece && !readingsOf(piece, understood).length && !parsed(piece);
  return pieces(q).reduce((done, piece) => (isWords(piece) && isWords(done[done.length - 1]) ?
    [...done.slice(0, -1), `${done.pop()} ${piece}`] : [...done, piece]), []);
}

// A query of nothing but words needs none.
export function chips(q, understood) {
  const all = chipPieces(q, understood);
  return understood.length > 0 &&
    h('ul.understood', {'aria-label': 'How the query was read', 'data-stays': 'chips'},
      all.map(piece => chip(all, piece, readingsOf(piece, understood))));
}

// An entity's statements, property by property, with numbered sources.
import {firstFew, h, isWebUrl, outsideLink, text} from './dom.js';
import {bareIri, cut, grouped, lastPart} from './format.js';
import {entityAddress, entityLink, leaves} from './links.js';
import {address, here} from './place.js';
import {plainValue} from './values.js';

const SHOWN_VALUES = 5;
const SHOWN_MARKS = 4;
const OPEN_PART = 8; // statements
const LONG_TEXT = 600;
const RDF_FIRST = 'http://www.w3.org/1999/02/22-rdf-syntax-ns#first';

// Gives each source a number as it is first met.
export class Footnotes {
  constructor() {
    this.numbers = new Map();
  }

  mark(url) {
    if (!this.numbers.has(url)) this.numbers.set(url, this.numbers.size + 1);
    const number = this.numbers.get(url);
    return h('a.footnote',
      {href: address({document: url}), title: url, 'aria-label': `Source ${number}`}, number);
  }
}

function languageOrder({language}) {
  const liked = [...(here().lang || '').split(','), ...navigator.languages, 'en']
    .map(tag => tag.toLowerCase().split('-')[0]);
  const place = language ? liked.indexOf(language.split('-')[0]) : liked.length;
  return place < 0 ? liked.length + 1 : place;
}

function literal({value, language, direction, datatype}) {
  const tag = language || (datatype && !datatype.includes('/XMLSchema#') && lastPart(datatype));
  const directed = words => direction ? h('bdi', {dir: direction}, words) : text(words);
  const plain = plainValue({value, datatype});
  const short = cut(value, LONG_TEXT);
  if (plain !== value) return [h('bdi', {title: value}, plain), tag && h('small.tag', tag)];
  const shown = short === value ? directed(value) :
    h('details.long', h('summary', directed(short)), h('p', {dir: direction || 'auto'}, value));
  return [shown, tag && h('small.tag', tag)];
}

// A link to another site also leads there. Its label is often only a number from its address.
function link({value, label}, subject) {
  const elsewhere = isWebUrl(value) && value.split('/')[2] !== subject.split('/')[2];
  const isCode = /\d{2}/.test(label) && value.includes(label.replace(/ /g, ''));
  return [entityLink({iri: value, label: isCode ? lastPart(value) : label}),
    elsewhere && h('small.tag', outsideLink(value, bareIri(value).split('/')[0]))];
}

const isList = ({statements}) => statements.some(({property}) => property === RDF_FIRST);

// A list or a large part is shown by what it stands for, with its statements a click away.
function part(statement, subject, footnotes) {
  const size = leaves(statement).length;
  const content = h('div.part', statementList(statement.statements, subject, footnotes),
    statement.more && entityLink({iri: statement.value, label: 'More of this part'}));
  if (size <= OPEN_PART && !isList(statement)) return content;
  const summary = statement.label === statement.value ? `${size} details` : statement.label;
  return h('details', h('summary.quiet', text(cut(summary, LONG_TEXT))), content);
}

// A triple term quotes a statement, and does not assert it.
function quoted({triple}, subject) {
  return h('q.triple', entityLink(triple.subject), ' ',
    entityLink({iri: triple.property, label: triple.property_label}), ' ', term(triple, subject));
}

function term(statement, subject) {
  return {literal, triple: quoted, iri: link}[statement.kind](statement, subject);
}

function annotation({iri, label, statements, more}, subject, footnotes) {
  const isNamed = !iri.startsWith('urn:lodeseek:genid:');
  return h('div.part.annotation',
    h('small', 'About this statement', (isNamed || more) &&
      [': ', entityLink({iri, label: isNamed ? label : 'more'})]),
    statements && statementList(statements, subject, footnotes));
}

function valueItem(statement, subject, footnotes) {
  const marks = statement.sources.map(url => footnotes.mark(url));
  const notes = (statement.annotations || []).map(each => annotation(each, subject, footnotes));
  if (statement.statements) return h('li', part(statement, subject, footnotes), notes);
  return h('li', term(statement, subject),
    marks.length <= SHOWN_MARKS ? marks :
      h('details.marks', h('summary.footnote', `${marks.length} sources`), marks), notes);
}

export function statementList(statements, subject, footnotes) {
  return h('dl.statements', [...grouped(statements, ({property}) => property)].map(
    ([property, values]) => h('div',
      h('dt', h('a', {href: entityAddress(property), title: property},
        text(values[0].property_label))),
      h('dd', firstFew(h('ul'), values.sort((a, b) => languageOrder(a) - languageOrder(b))
        .map(value => valueItem(value, subject, footnotes)), SHOWN_VALUES)))));
}

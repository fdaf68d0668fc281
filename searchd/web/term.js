// The page of a class or property: what it means, and who uses it.
import {read} from './api.js';
import {h, outsideLink, text} from './dom.js';
import {figures} from './figures.js';
import {count, cut, number} from './format.js';
import {searchLink} from './links.js';
import {address} from './place.js';
import {asDocument, asTerm, chartCard, listCard, listLimit} from './usage.js';

const actions = ({iri, kind, namespace}, signal) => h('p.actions',
  kind === 'class' ? searchLink('Everything of this type', {q: `(type:<${iri}>)`}, signal) :
    searchLink('Everything that has it', {q: `(<${iri}>:*)`}, signal),
  searchLink('All documents that use it', {q: `uses:<${iri}>`}, signal),
  namespace && searchLink('Its vocabulary', {q: `ns:<${namespace}>`, kind: 'term'}, signal),
  h('a.plain', {href: address({entity: iri})}, 'Its statements'));

function cards(term) {
  const isClass = term.kind === 'class';
  const sample = term.sampled < term.subjects &&
    `Among the first ${count(term.sampled, isClass ? 'instance' : 'subject')}.`;
  return h('div.cards',
    chartCard(isClass ? 'Documents that populate it' : 'Documents that use it', term.used_by,
      asDocument),
    chartCard(isClass ? 'Properties used with it' : 'Classes used with it', term.used_with, asTerm,
      'subjects', sample),
    listCard('Defined in', term.defined_in, asDocument),
    listCard(isClass ? 'Superclasses' : 'Superproperties', term.broader, asTerm),
    listCard(isClass ? 'Subclasses' : 'Subproperties', term.narrower, asTerm),
    listCard('Properties declared for it', term.domain_of, asTerm),
    listCard('Domain', term.domain, asTerm),
    listCard('Range', term.range, asTerm));
}

export async function view(place, signal) {
  const term = await read('term', {iri: place.term, limit: listLimit(place)}, signal);
  return {
    title: term.label,
    content: h('div.page.broad',
      h('h1', text(cut(term.label, 200)), h('span.badge', term.kind)),
      h('p.iri', outsideLink(term.iri)),
      term.description ? h('p.definition', {dir: 'auto'}, term.description) :
        !term.defined_in.total && h('p.note', 'It is in use, but no stored source defines it.'),
      actions(term, signal),
      figures([[term.kind === 'class' ? 'Instances' : 'Subjects', number(term.subjects)],
        ['Statements', number(term.uses)], ['Documents', number(term.used_by.total)]]),
      cards(term)),
  };
}

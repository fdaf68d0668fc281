// The syntax sheet.
import {read} from './api.js';
import {h, later, section} from './dom.js';
import {queryLink} from './links.js';

const SHEET = [
  ['Words', [
    ['magic mountain', 'Both words, in any order. Case, accents and plurals do not matter.'],
    ['"magic mountain"', 'These words, in this order.'],
    ['mad*', 'A word that starts so.'],
    ['opera OR ballet', 'Either word.'],
    ['mercury -planet', 'The first word without the second.'],
  ]],
  ['Questions', [
    ['novels by Mann', 'Plain words are read as clauses, which you can then change.'],
    ['birth date of Madonna', 'One fact, with its source.'],
    ['tallest building', 'The greatest first.'],
  ]],
  ['Facts', [
    ['(type:pop singers)', 'Things of this kind.'],
    ['(birth place:New York)', 'A property, in plain words, with this value.'],
    ['(spouse:*)', 'Things that have the property at all.'],
    ['madonna -(type:painting)', 'Words and clauses mix; a minus leaves a clause out.'],
    ['((type:film) OR (type:novel))', 'Either clause.'],
  ]],
  ['Numbers and dates', [
    ['(floors>150)', 'Also <, <=, >= and =.'],
    ['(height:100..200)', 'Between two values, both included.'],
    ['(birth date:1958)', 'Within a year. 1958-08 and 63 BC work too.'],
    ['Justin (age<25)', 'Age is worked out from the date of birth.'],
  ]],
  ['Places', [
    ['(near:Rome)', 'Within 100 km, the nearest first.'],
    ['(near:41.9,12.5 within 50km)', 'Around a latitude and a longitude.'],
    ['(box:41,12,42,13)', 'Between south, west, north and east.'],
  ]],
  ['Following links', [
    ['(author:(birth place:Lübeck))', 'Things whose author has this fact.'],
    ['(author/birth place:Lübeck)', 'The same as a path, with a slash between its steps.'],
    ['(^author:Buddenbrooks)', 'Backwards: the authors of this.'],
    ['(creator:Remington) (date:1880..1889)',
      'In any catalogue. Also place, subject and identifier.'],
    ['(broader+:Asia)', 'A property followed one or more times.'],
    ['links:<http://dbpedia.org/resource/Rome>', 'Things that link there in any way.'],
  ]],
  ['Being exact', [
    ['(dbo:floorCount>150)', 'One property, by a known prefix or as <http://…>.'],
    ['(type:dbo:Person)', 'One class, with its subclasses.'],
    ['http://dbpedia.org/resource/Rome', 'That entity, then those that link to it.'],
    ['rome site:dbpedia.org', 'Only from this site.'],
    ['source:<http://example.org/data.nt>', 'Only what this source describes.'],
  ]],
  ['Vocabularies and documents', [
    ['country is:class', 'Classes, the most used first. Also is:property.'],
    ['uses:foaf:Person', 'Documents that use a class or property.'],
    ['pet ns:foaf', 'Documents that use a namespace.'],
    ['is:ontology', 'Documents that mostly define terms.'],
  ]],
];

// An example is a link only where this store has results for it.
function example(q, signal) {
  const plain = h('span.query', q);
  const tried = read('search', {q, limit: 0}, signal)
    .then(({total, relaxed}) => (total && !relaxed ? queryLink(q) : plain), () => plain);
  return later('dt', tried, plain);
}

export const view = async (place, signal) => ({
  title: 'Syntax',
  content: h('div.page.broad', h('h1', 'How to search'),
    h('p.lead', 'Type a name or a question. Add clauses in brackets to filter by facts. ',
      'The examples that find something here are links.'),
    h('div.cards', SHEET.map(([title, rows]) => h('div.card', section(title,
      h('dl.sheet', rows.map(([q, meaning]) => [example(q, signal), h('dd', meaning)]))))))),
});

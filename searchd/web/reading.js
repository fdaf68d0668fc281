// How a query was understood, where it is broken, and what to change when it finds nothing.
import {read} from './api.js';
import {chipPieces, chips, inWords} from './chips.js';
import {h, joined, later, painted, text} from './dom.js';
import {capitalised, count, lastPart} from './format.js';
import {factValue} from './hits.js';
import {entityLink, leaves, queryLink, sourceLink, totalOf} from './links.js';
import {address, changed} from './place.js';
import {pieces} from './query.js';

const SHOWN_SOURCES = 3;
const LOOSENED_PIECES = 6;

// The query with this clause's property, or its type, swapped for the suggested one.
function withSuggestion(q, clause, iri) {
  const better = /^\(?\s*type\s*:/i.test(clause) ? `(type:<${iri}>)` :
    clause.replace(/^(\(?)(?:<[^>]*>|.+?)(\+?\s*[:<>=]| between )/, (all, open, test) =>
      `${open}<${iri}>${test}`);
  return changed({q: q.replace(clause, () => better)});
}

// A chip holds its clause's note, which comes out here when it matters most.
function remark(q, {clause, suggestions = [], note, labels}, total) {
  const others = suggestions.map(iri => h('a', {href: withSuggestion(q, clause, iri), title: iri},
    text(labels[iri] || lastPart(iri))));
  return ((note && (!total || clause.startsWith('(near:'))) || others.length > 0) &&
    h('p.note', note, others.length > 0 && [' Did you mean ', joined(others, ', '), '?']);
}

// If nothing has all the words, any of them will do.
async function wordsLink({q, about, sort = ''}, signal) {
  await painted();
  for (const search of [{q, relax: 'false'}, {q: `(any:${q.replace(/[():<>="?]/g, ' ')})`}]) {
    const total = await totalOf(Object.assign({about}, search), signal);
    const href = changed(Object.assign({sort}, search));
    if (total) return h('a', {href}, 'Search for the words instead');
  }
  return null;
}

// The sources that state the answer, or else those of the hits that give it.
async function answerSources({answer: {entity, values}, hits}, signal) {
  await painted();
  const record = await read('entity', {iri: entity.iri, limit: 2000, links: 0}, signal);
  const stating = [...record.statements, ...leaves(record)].filter(statement => values.some(
    ({property, value}) => property === statement.property && value === statement.value));
  const sources = [...new Set((stating.length ? stating : hits).flatMap(it => it.sources))];
  return ['From ', joined(sources.slice(0, SHOWN_SOURCES).map(sourceLink), ', '),
    sources.length > SHOWN_SOURCES && ' and others'];
}

function directAnswer(answer, signal) {
  const {entity, property, values} = answer.answer;
  return h('section.card.answer', {'aria-label': 'Answer'},
    h('p', entityLink(entity), ' › ', text(property.label)),
    h('p', h('strong', joined(values.map(factValue), '; '))),
    later('p.origin', answerSources(answer, signal)));
}

// `run` is the query that gave the hits.
export function understanding(place, run, answer, signal) {
  const {relaxed, read_as: readAs, sort, left_out: leftOut, understood, notes = []} = answer;
  return [
    answer.answer && directAnswer(answer, signal),
    relaxed && !readAs && h('p.notice', run.startsWith('(any:') ?
      'Nothing has all these words, so these are the best matches.' :
      ['Nothing matched, so these are the results for ', queryLink(relaxed), '.']),
    h('div.reading', readAs && h('span', 'Read as'), chips(run, understood),
      readAs && later('small', wordsLink(place, signal))),
    (sort || leftOut) && h('p.note', sort && ['Sorted by ', text(sort.replace(/^-/, '')), '. '],
      leftOut && ['Left out: ', h('em', text(leftOut)), '.']),
    understood.map(reading => remark(run, reading, answer.total)),
    notes.map(note => h('p.note', capitalised(note.replace(/^\w+: /, '')))),
  ];
}

// Each looser search is run, so that only those that find something are offered.
async function looserSearches(place, answer, signal) {
  const run = answer.read_as || place.q;
  const labels = Object.assign({}, ...answer.understood.map(reading => reading.labels));
  const asChips = chipPieces(run, answer.understood);
  const all = asChips.length > 1 ? asChips : pieces(run);
  const options = all.slice(0, all.length > 1 ? LOOSENED_PIECES : 0).map(piece => [
    ['Without ', h('q', text(inWords(piece, labels)))],
    {q: all.filter(each => each !== piece).join(' ') || '*'}]);
  for (const {clause, properties = []} of answer.understood.slice(0, LOOSENED_PIECES)) {
    const [, words] = /^\([^:<>=]+:([^():<>*]+)\)$/.exec(clause) || [];
    const q = run.replace(clause, () => words);
    if (words && !properties.length) options.push([['As the words ', h('q', text(q))], {q}]);
  }
  if (place.about) options.push(['In the whole store', {about: ''}]);
  if (place.relax) options.push(['With near spellings', {relax: ''}]);
  const items = await Promise.all(options.map(async ([label, changes]) => {
    const {q, about, relax} = Object.assign({}, place, changes);
    const total = await totalOf({q, about, relax}, signal);
    return total > 0 &&
      h('li', h('a', {href: changed(changes)}, label, ': ', count(total, 'result')));
  }));
  return h('ul', items, h('li', 'Check the spelling, or use fewer words.'),
    h('li', 'See the ', h('a', {href: address({page: 'syntax'})}, 'syntax sheet'), '.'));
}

export const nothingFound = (place, answer, signal) =>
  h('section.card.empty', h('h2', 'Nothing matches'),
    later('div', looserSearches(place, answer, signal)));

export function mistakeView(q, error) {
  const found = /at character (\d+)/.exec(error.message);
  const letters = [...q];
  const at = found ? found[1] - 1 : letters.length;
  const [before, culprit] = [letters.slice(0, at).join(''), letters[at] || ''];
  return {
    title: q,
    announcement: error.message,
    caret: before.length,
    content: h('div.page', h('h1', 'That query cannot be run'),
      found &&
        h('p.mistake', before, h('mark', culprit || '\u00a0'), letters.slice(at + 1).join('')),
      h('p', error.message, '.'),
      h('p', 'The ', h('a', {href: address({page: 'syntax'})}, 'syntax sheet'), ' has examples.')),
  };
}

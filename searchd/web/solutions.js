// Runs a SPARQL query, and shows the start of its results as a table with labels.
import {downloadAttributes, request} from './api.js';
import {button, h, later, replace, table, text} from './dom.js';
import {bareIri, count, number} from './format.js';
import {entityAddress, entityLink, labelsOf} from './links.js';
import {shownValue} from './values.js';

const MOST_ROWS = 1000;
const PAGE = 50;
const ROWS = 'text/tab-separated-values';
const ROW_FORMATS = [['CSV', 'csv'], ['TSV', 'tsv'], ['JSON', 'json'], ['XML', 'xml']];
const GRAPH_FORMATS = [['Turtle', 'turtle', 'ttl'], ['N-Triples', 'ntriples', 'nt']];
const ESCAPES = {t: '\t', n: '\n', r: '\r', b: '\b', f: '\f'};

// Both formats have a row on each line, so a large result need not be read to its end.
async function firstLines(reply, most) {
  const reader = reply.body.pipeThrough(new window.TextDecoderStream()).getReader();
  const lines = [''];
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    piece.value.split('\n').forEach((line, index) => lines.push(index ? line : lines.pop() + line));
    if (lines.length > most) return reader.cancel().then(() => lines.slice(0, most));
  }
  return lines.slice(0, -1);
}

const unescaped = written => written.replace(/\\(?:u(\w{4})|U(\w{8})|(.))/g, (all, u, U, letter) =>
  (letter ? ESCAPES[letter] || letter : String.fromCodePoint(parseInt(u || U, 16))));

// {iri}, or {value, language, datatype}, from a term as Turtle writes it.
function termOf(written) {
  if (/^<(?!<)/.test(written)) return {iri: unescaped(written.slice(1, -1))};
  const [, value, language, datatype] = /^"([^]*)"(?:@([\w-]+)|\^\^<(.*)>)?$/.exec(written) || [];
  return value === undefined ? {value: written, datatype: '#decimal'} :
    {value: unescaped(value), language, datatype};
}

function cell(term, labels, {terms}) {
  const known = term.iri && !labels[term.iri] && terms.find(({iri}) => iri === term.iri);
  if (!term.iri) {
    return h('td', shownValue(term, 400), term.language && h('small.tag', term.language));
  }
  const link = labels[term.iri] || known ?
    entityLink({iri: term.iri, label: labels[term.iri] || known.label}) :
    h('a', {href: entityAddress(term.iri)}, text(bareIri(term.iri)));
  link.title = term.iri;
  return h('td', link, known && known.prefix && h('small.tag', known.prefix));
}

function pagedTable(headings, rows, known, signal) {
  const grid = table('Results', headings, []);
  const body = grid.querySelector('tbody');
  const more = h('p');
  async function addPage() {
    const page = rows.slice(body.rows.length, body.rows.length + PAGE);
    const iris = [...new Set(page.flat().map(({iri}) => iri).filter(Boolean))];
    const [labels, vocabulary] = await Promise.all([labelsOf(iris, signal), known]);
    body.append(...page.map(row => h('tr', row.map(term => cell(term, labels, vocabulary)))));
    replace(more, body.rows.length < rows.length && button('Show more', () => {
      grid.focus({preventScroll: true});
      replace(more, later('span', addPage()));
    }));
  }
  return addPage().then(() => [grid, more]);
}

// `known` promises the editor's vocabulary.
export async function solutions(query, known, signal) {
  const reply = await request('sparql', {}, {
    method: 'POST', body: new URLSearchParams({query}), signal,
    headers: {Accept: `${ROWS}, application/n-triples;q=0.9`},
  });
  const isGraph = !reply.headers.get('Content-Type').startsWith(ROWS);
  const lines = await firstLines(reply, MOST_ROWS + 2).catch(() => {
    throw new Error('The query failed after its first results, so none are shown.');
  });
  if (lines[0] === '?_askResult') {
    return h('p.card.answer', h('strong', lines[1] === 'true' ? 'Yes' : 'No'));
  }
  const headings = isGraph ? ['Subject', 'Property', 'Value'] : lines.shift().split('\t');
  const rows = lines.slice(0, MOST_ROWS).map(line =>
    (isGraph ? /^(\S+) (\S+) ([^]*) \.$/.exec(line).slice(1) : line.split('\t')).map(termOf));
  const download = ([label, format, suffix = format]) =>
    h('a.chip', downloadAttributes('sparql', {query, format}, `results.${suffix}`), label);
  return [
    h('div.toolbar',
      h('p.total', lines.length > MOST_ROWS ?
        `The first ${number(MOST_ROWS)} rows; download for all` : count(rows.length, 'row')),
      h('p.chips', (isGraph ? GRAPH_FORMATS : ROW_FORMATS).map(download))),
    rows.length > 0 && await pagedTable(headings, rows, known, signal)];
}

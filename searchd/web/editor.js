// The SPARQL editor: CodeMirror, with completions from the store.
/* global CodeMirror */
import './codemirror.js';
import './matchbrackets.js';
import './show-hint.js';
import './sparql.js';
import {read} from './api.js';
import {h, replace, styleSheet, text} from './dom.js';

const MOST_HINTS = 12;
const SHORTEST_NAME = 3;
const WORD = /(<[^<>\s]*|[?$]?[\p{L}\p{N}_:-]*)$/u;
const AFTER_TYPE = /(^|\s)(a|rdf:type)\s+$/;
const KEYWORDS = `SELECT CONSTRUCT DESCRIBE WHERE PREFIX DISTINCT OPTIONAL FILTER UNION MINUS VALUES
  GRAPH BIND GROUP ORDER HAVING LIMIT OFFSET COUNT SAMPLE EXISTS CONTAINS REGEX LANG`.split(/\s+/);

// The store's prefixes as a Map to their namespaces, and its terms, the most used first.
export async function vocabulary(signal) {
  const {classes, properties} = await read('stats', {limit: 1000}, signal);
  const prefixes = new Map([['lodeseek', 'urn:lodeseek:']]);
  const described = kind => ({value: iri, label, prefix}) => {
    const [, namespace, local] = /^(.*[/#])([\p{L}_][\p{L}\p{N}_-]*)$/u.exec(iri) || [];
    if (prefix && namespace && !prefixes.has(prefix)) prefixes.set(prefix, namespace);
    return namespace && prefixes.get(prefix) === namespace ?
      {iri, text: `${prefix}:${local}`, label, kind, prefix} : {iri, text: `<${iri}>`, label, kind};
  };
  const terms = [...properties.items.map(described('property')),
    ...classes.items.map(described('class')),
    {text: 'lodeseek:search', label: 'the matches of a search', kind: 'property'},
    ...['score', 'rank', 'label'].map(name =>
      ({text: `lodeseek:${name}`, label: 'of a match', kind: 'property'}))];
  return {prefixes, terms};
}

const startsWith = (whole, start) => whole.toLowerCase().startsWith(start.toLowerCase());
const declaration = (prefix, namespace) => `${prefix}: <${namespace}>`;

async function namesFor(typed) {
  if (typed.length < SHORTEST_NAME || /[:<]/.test(typed)) return [];
  const {suggestions} = await read('suggest', {q: typed.replace(/_/g, ' ')})
    .catch(() => ({suggestions: []}));
  return suggestions.filter(({kind}) => kind === 'entity')
    .map(({text: name, iri}) => ({text: `<${iri}>`, shown: name, label: iri}));
}

// Each is {text, label}, with what is `shown` if that differs, and any `prefix` that it needs.
async function hintsFor(typed, before, whole, {prefixes, terms}) {
  const started = [...prefixes].filter(([prefix]) => startsWith(`${prefix}:`, typed));
  if (/\bPREFIX\s+$/i.test(before)) return started.map(pair => ({text: declaration(...pair)}));
  if (/^[?$]/.test(typed)) {
    return [...new Set(whole.match(/[?$][\p{L}\p{N}_]+/gu))]
      .filter(name => name.startsWith(typed)).map(name => ({text: name}));
  }
  const wantsClass = AFTER_TYPE.test(before);
  const fitting = terms.filter(term => (!wantsClass || term.kind === 'class') &&
    [term.text, term.text.split(':').pop(), ...term.label.split(' ')]
      .some(name => startsWith(name, typed)));
  const names = wantsClass ? [] : await namesFor(typed);
  return [
    ...KEYWORDS.filter(word => typed && startsWith(word, typed)).map(word => ({text: word})),
    ...started.filter(() => typed && !typed.includes(':'))
      .map(([prefix, namespace]) => ({text: `${prefix}:`, label: namespace})),
    ...fitting.slice(0, names.length ? MOST_HINTS / 2 : MOST_HINTS), ...names];
}

function completer(known) {
  // A query that declares its prefixes also runs on other endpoints.
  function hint(editor, {from, to}, {text: inserted, prefix}) {
    editor.replaceRange(inserted, from, to, 'complete');
    if (!prefix || new RegExp(`PREFIX\\s+${prefix}:`, 'i').test(editor.getValue())) return;
    editor.replaceRange(`PREFIX ${declaration(prefix, known.prefixes.get(prefix))}\n`,
      CodeMirror.Pos(0, 0), null, 'complete');
  }
  const render = (item, all, {text: inserted, shown, label}) =>
    replace(item, text(shown || inserted), label && h('small', text(label)));
  return async editor => {
    const to = editor.getCursor();
    const [typed] = WORD.exec(editor.getLine(to.line).slice(0, to.ch));
    const from = CodeMirror.Pos(to.line, to.ch - typed.length);
    const before = editor.getRange(CodeMirror.Pos(0, 0), from);
    const found = await hintsFor(typed, before, editor.getValue(), known);
    // After a whole word, Enter must make a new line.
    const isWhole = found.some(each => each.text.toLowerCase() === typed.toLowerCase()) &&
      !typed.endsWith(':');
    const list = isWhole ? [] : found.slice(0, MOST_HINTS);
    return {from, to, list: list.map(each => Object.assign({hint, render}, each))};
  };
}

// `known` is a vocabulary, which may fill later. The result has an `element`, and the editor's
// own calls in `code`.
export async function editorOf(value, known, run) {
  await Promise.all(['codemirror.css', 'editor.css'].map(styleSheet));
  const element = h('div.editor');
  const code = CodeMirror(element, {
    value, mode: 'sparql', lineNumbers: true, lineWrapping: true, matchBrackets: true,
    viewportMargin: Infinity, screenReaderLabel: 'SPARQL query',
    hintOptions: {hint: completer(known), completeSingle: false, closeCharacters: /[\s(){};>,]/},
    extraKeys: {'Ctrl-Space': 'autocomplete', 'Ctrl-Enter': run, 'Cmd-Enter': run, 'Tab': false,
      'Shift-Tab': false},
  });
  code.on('inputRead', (editor, {origin}) => {
    const {line, ch} = code.getCursor();
    const [typed] = WORD.exec(code.getLine(line).slice(0, ch));
    const isProse = /string|comment/.test(code.getTokenTypeAt(code.getCursor()));
    if (origin === '+input' && typed.length > 1 && !isProse && !code.state.completionActive) {
      code.showHint();
    }
  });
  code.on('change', () => code.getAllMarks().forEach(mark => mark.clear()));
  // Marks the word at a line and a column, which count characters from 1.
  function markError(line, column) {
    const letters = [...code.getLine(line - 1) || ''];
    const at = Math.min(column - 1, Math.max(letters.length - 1, 0));
    const ch = letters.slice(0, at).join('').length;
    const [word] = /^(\S+|\s?)/.exec(letters.slice(at).join(''));
    code.markText({line: line - 1, ch}, {line: line - 1, ch: ch + word.length},
      {className: 'fault'});
    code.setCursor(line - 1, ch);
    code.focus();
  }
  return {element, code, markError};
}

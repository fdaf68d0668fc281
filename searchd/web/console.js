// The SPARQL page. Its address holds the query, or a `search` to start one from.
import {request} from './api.js';
import {button, h, later, menu, replace} from './dom.js';
import {editorOf, vocabulary} from './editor.js';
import {address, remember} from './place.js';
import {solutions} from './solutions.js';

const EXAMPLES = [
  ['Classes by size', `SELECT ?class (COUNT(*) AS ?members) {
  ?thing a ?class .
}
GROUP BY ?class
ORDER BY DESC(?members)`],
  ['Properties by use', `SELECT ?property (COUNT(*) AS ?uses) {
  ?subject ?property ?value .
}
GROUP BY ?property
ORDER BY DESC(?uses)`],
  ['A search inside a query', `SELECT ?thing ?type {
  ?thing lodeseek:search "*" .
  OPTIONAL { ?thing a ?type }
}
LIMIT 20`],
  ['Some statements', 'CONSTRUCT WHERE { ?subject ?property ?value }\nLIMIT 20'],
];

async function askedQuery({query, search: q, sort, about, kind}, signal) {
  if (!q) return query;
  return (await request('search', {q, sort, about, kind, format: 'sparql'}, {signal})).text();
}

export async function view(place, signal) {
  const asked = await askedQuery(place, signal);
  const known = {prefixes: new Map(), terms: []};
  const filled = vocabulary(signal).then(found => Object.assign(known, found), () => known);
  const outcome = h('div', {'aria-live': 'polite'});
  let running = new AbortController();
  signal.addEventListener('abort', () => running.abort());

  function run() {
    const query = code.getValue();
    const href = address({page: 'sparql', query});
    history.replaceState({}, '', href);
    running.abort();
    running = new AbortController();
    const stop = button('Stop', () => running.abort());
    const found = solutions(query, filled, running.signal).catch(error => {
      const [, line, column] = /^Line (\d+), column (\d+)/.exec(error.message) || [];
      if (line) markError(Number(line), Number(column));
      throw error;
    });
    replace(outcome, later('div.solutions', found, h('p.actions', 'Running…', stop)));
  }

  const draft = (history.state || {}).draft;
  const {element, code, markError} = await editorOf(draft || asked || EXAMPLES[0][1], known, run);
  code.on('blur', () => signal.aborted || remember({draft: code.getValue()}));
  function showExample(query) {
    if (!query) return;
    code.setValue(query);
    run();
  }
  function attached() {
    code.refresh();
    if (asked && asked === code.getValue()) run();
  }
  return {
    title: 'SPARQL',
    attached,
    content: h('div.page.broad', h('h1', 'SPARQL'), element,
      h('div.actions', button('Run', run, 'primary'),
        menu('Examples', EXAMPLES.map(([name, query]) => [query, name]), showExample),
        h('span.note', 'Ctrl+Enter runs, and Ctrl+Space completes. To share a query, run it and ',
          'copy the address.')),
      later('span.unseen', filled.then(() => null)), outcome),
  };
}

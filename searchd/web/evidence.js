// Paste a graph, and see which sources hold each of its molecules.
import {request} from './api.js';
import {button, field, form, h, joined, problem, replace} from './dom.js';
import {count} from './format.js';
import {sourceLink} from './links.js';
import {remember} from './place.js';

const SHOWN_SOURCES = 20;
const EXAMPLE = `CONSTRUCT { ?s ?p ?o } {
  ?s ?p ?o FILTER (isIRI(?s) && isLiteral(?o) && STRLEN(STR(?o)) < 80)
} LIMIT 3`;

function moleculeItem({triples, sources}) {
  const shown = sources.slice(0, SHOWN_SOURCES);
  return h('li.card.molecule', h('pre', triples.join('\n')),
    h('p', h('span.badge', {'data-state': shown.length ? 'done' : 'failed'},
      shown.length ? count(sources.length, 'source') : 'no source'),
    joined(shown.map(sourceLink), ', '), shown.length < sources.length && ', …'));
}

async function check({graph}) {
  remember({graph});
  const send = headers => request('evidence', {}, {method: 'POST', body: graph, headers});
  // Text too broken to be recognised is most likely Turtle, whose reader can name the line.
  const reply = await send({}).catch(error => {
    if (!error.message.startsWith('It is not RDF')) throw error;
    return send({'Content-Type': 'text/turtle'});
  });
  const {supported, molecules} = await reply.json();
  const found = molecules.filter(({sources}) => sources.length).length;
  return [
    h('h2', `${supported ? 'All' : found ? 'Part' : 'None'} of it has a source`,
      h('small', `${found} of ${count(molecules.length, 'piece')} found`)),
    h('ol', molecules.map(moleculeItem)),
  ];
}

async function tryExample({target: {form: paste}}) {
  try {
    const headers = {Accept: 'application/n-triples'};
    const reply = await request('sparql', {query: EXAMPLE}, {headers});
    paste.elements.graph.value = await reply.text();
    paste.requestSubmit();
  } catch (error) {
    replace(paste.querySelector('.outcome'), problem(error));
  }
}

export async function view() {
  const {graph} = history.state || {};
  const paste = form('form.evidence', check,
    field('Turtle, N-Triples, JSON-LD or RDF/XML', h('textarea',
      {name: 'graph', rows: 9, required: true, spellcheck: 'false'}, graph)),
    h('p.actions', h('button.primary', 'Find sources'), button('Try an example', tryExample)));
  return {
    title: 'Evidence',
    attached: () => graph && paste.requestSubmit(),
    content: h('div.page.broad', h('h1', 'Who says so?'),
      h('p.lead', 'Paste some RDF. It is split into molecules, the smallest pieces that keep ',
        'their meaning, and each is looked for in every source.'), paste),
  };
}

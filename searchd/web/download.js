// Saves an entity as RDF. The service gives a large one in pages, so it is fetched here, and then
// either saved whole or refused with the reason.
import {apiUrl, request, save} from './api.js';
import {h, later, replace} from './dom.js';

// Pages of the first three can be put end to end.
const FORMATS = [['Turtle', 'ttl'], ['N-Triples', 'nt'], ['N-Quads', 'nq'], ['JSON-LD', 'jsonld'],
  ['RDF/XML', 'rdf']];
const JOINABLE = FORMATS.slice(0, 3).map(([, format]) => format);

async function whole(parameters) {
  const reply = await request('entity', parameters);
  const [, next] = /<[^?]*\?([^>]*)>; rel="next"/.exec(reply.headers.get('Link')) || [];
  if (next && !JOINABLE.includes(parameters.format)) {
    throw new Error('It is too large for this format. Turtle and N-Triples give it whole.');
  }
  const page = await reply.blob();
  return next ? [page, ...await whole(Object.fromEntries(new URLSearchParams(next)))] : [page];
}

export function downloads({iri, label}) {
  const outcome = h('div');
  const stem = (label.match(/[\p{L}\p{M}\p{N}]+/gu) || ['entity']).slice(0, 8).join('-');
  function link([name, format]) {
    const download = `${stem.slice(0, 60)}.${format}`;
    function onclick(event) {
      event.preventDefault();
      replace(outcome,
        later('div', whole({iri, format}).then(pages => save(new Blob(pages), download))));
    }
    return h('a.chip', {href: apiUrl('entity', {iri, format}), download, onclick}, name);
  }
  return [h('p.chips', FORMATS.map(link)), outcome];
}

// The page of one source.
import {get, hasToken} from './api.js';
import {h, outsideLink, section, text} from './dom.js';
import {figures} from './figures.js';
import {number, sourceName} from './format.js';
import {sourceHistory} from './history.js';
import {address} from './place.js';
import {signInForm} from './signin.js';
import {sourceControls} from './sources.js';

const missing = () => (hasToken() ? h('p.note', 'No stored source has this address.') : [
  h('p', 'A file’s folders and a URL’s query are hidden from readers, and so are the details of ',
    'such a source. Sign in, then follow the link again.'),
  signInForm(true)]);

export async function view(place, signal) {
  const url = place.document;
  const [source] = (await get('sources', {url}, signal)).sources;
  const heading = [h('h1', text(sourceName(url))), h('p.iri', outsideLink(url))];
  const details = source && [
    h('p.actions', h('a.plain', {href: address({q: `source:<${url}>`})}, 'What it describes')),
    figures([['Statements', number(source.quads)], ['Refreshed', source.every ?
      `every ${source.every}` : 'on request'], ['State', source.stale ? 'stale' : 'current']]),
    source.history.length > 0 && section('History', sourceHistory(source)),
    hasToken() && section('Manage', sourceControls(source)),
  ];
  return {
    title: sourceName(url),
    content: h('div.page.broad', heading, details || missing()),
  };
}

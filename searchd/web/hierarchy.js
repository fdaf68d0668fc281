// What lies above and below an entity: its chains of broader terms, and a tree of narrower ones.
import {read} from './api.js';
import {button, h, later, replace, section} from './dom.js';
import {number} from './format.js';
import {entityLink, searchLink} from './links.js';

const SHOWN_CHAINS = 3;
const FIRST_BRANCHES = 12;
const MORE_BRANCHES = 100;

export const breadcrumbs = ({broader = []}) => broader.length > 0 &&
  h('nav.breadcrumbs', {'aria-label': 'Broader'}, broader.slice(0, SHOWN_CHAINS).map(chain =>
    h('ol', [...chain].reverse().map(term => h('li', entityLink(term))))));

const below = (iri, offset, signal) => read('entity',
  {iri, limit: 0, links: 0, narrower: MORE_BRANCHES, narrower_offset: offset}, signal);

function branch(term, signal) {
  let twigs = null;
  function toggle({target}) {
    if (twigs) twigs.hidden = !twigs.hidden;
    else twigs = later('div', below(term.iri, 0, signal).then(all => branches(all, signal)));
    target.parentNode.append(twigs);
    target.setAttribute('aria-expanded', !twigs.hidden);
  }
  const size = term.narrower_count;
  return h('li',
    size > 0 && h('button.twist', {
      type: 'button', 'aria-expanded': 'false', 'aria-label': `Below ${term.label}`,
      onclick: toggle,
    }),
    entityLink(term), size > 0 && h('small', number(size)));
}

function branches({iri, narrower, narrower_count: total}, signal, most = MORE_BRANCHES) {
  const [list, rest] = [h('ul'), h('p')];
  function add(terms) {
    list.append(...terms.map(term => branch(term, signal)));
    const shown = list.children.length;
    const more = () => replace(rest, later('span', below(iri, shown, signal).then(next => {
      add(next.narrower);
      list.children[shown].querySelector('a').focus();
    })));
    replace(rest, shown < total && button(`${number(total - shown)} more`, more, 'quiet'));
  }
  add(narrower.slice(0, most));
  return [list, rest];
}

export const tree = (entity, signal) => entity.narrower_count > 0 &&
  section(['Narrower', h('small', number(entity.narrower_count))],
    h('div.tree', branches(entity, signal, FIRST_BRANCHES)),
    entity.narrower.some(term => term.narrower_count) && h('p.actions',
      searchLink('Everything below it', {q: `(broader+:<${entity.iri}>)`}, signal)));

// Results as a table, with properties as its columns.
import {read} from './api.js';
import {h, joined, menu, table, text} from './dom.js';
import {titleOf} from './facets.js';
import {factValue} from './hits.js';
import {entityLink} from './links.js';
import {changed, go} from './place.js';

const SHOWN_VALUES = 4;

function heading(place, columns, name, label) {
  const direction = {[name]: ' ↑', [`-${name}`]: ' ↓'}[place.sort];
  const sort = place.sort === name ? `-${name}` : name;
  const others = columns.filter(other => other !== name).join();
  return [
    h('a', {href: changed({sort}), title: `Sort by ${label}`, 'data-key': name}, text(label),
      direction),
    others &&
      h('a.remove', {href: changed({columns: others}), 'aria-label': `Remove ${label}`}, '×')];
}

const cell = values => h('td', joined(values.slice(0, SHOWN_VALUES).map(factValue), '; '),
  values.length > SHOWN_VALUES && `; and ${values.length - SHOWN_VALUES} more`);

export async function resultTable(place, search, {columns, names}, signal) {
  const {hits} = await read('search', Object.assign({columns: columns.join()}, search), signal);
  const rows = hits.map(hit => h('tr', h('th', {scope: 'row'}, entityLink(hit)),
    columns.map(name => cell(hit.columns[name]))));
  const unused = [...names].filter(([name]) => !columns.includes(name));
  const add = name => go(changed({columns: [...columns, name].join()}));
  const grid = table('Results',
    ['Name', ...columns.map(name => heading(place, columns, name, titleOf(name, names)))], rows);
  grid.querySelector('thead').dataset.stays = 'headings';
  return [h('div', {'data-stays': 'columns'}, menu('Add a column…', unused, add)), grid];
}

// Results as a table, with properties as its columns.
import {request} from './api.js';
import {h, joined, menu, table, text} from './dom.js';
import {factValue} from './hits.js';
import {entityLink} from './links.js';
import {changed, go} from './place.js';
import {listed} from './query.js';

export const columnsOf = place => listed(place.columns || 'type');

function heading(place, name, label) {
  const direction = {[name]: ' ↑', [`-${name}`]: ' ↓'}[place.sort];
  const sort = place.sort === name ? `-${name}` : name;
  const others = columnsOf(place).filter(other => other !== name).join(',');
  return [h('a', {href: changed({sort}), title: `Sort by ${label}`}, text(label), direction),
    others &&
      h('a.remove', {href: changed({columns: others}), 'aria-label': `Remove ${label}`}, '×')];
}

const cell = values =>
  h('td', joined(values.slice(0, 4).map(factValue), ', '), values.length > 4 && ', …');

export async function resultTable(place, search, knownProperties, signal) {
  const columns = columnsOf(place);
  const asked = Object.assign({format: 'jsonl', columns: columns.join(',')}, search);
  const lines = await (await request('search', asked, {signal})).text();
  const properties = await knownProperties;
  const rows = lines.split('\n').filter(Boolean).map(line => JSON.parse(line)).map(row =>
    h('tr', h('th', {scope: 'row'}, entityLink(row)),
      columns.map(name => cell(row.columns[name]))));
  const unused = [...properties].filter(([name]) => !columns.includes(name));
  return [
    menu('Add a column…', unused, name => go(changed({columns: [...columns, name].join(',')}))),
    table('Results', ['Name', ...columns.map(name =>
      heading(place, name, properties.get(name) || name))], rows),
  ];
}

// What has changed in the store, the newest first.
import {h, later, replace, text} from './dom.js';
import {cut, lastPart, moment} from './format.js';
import {badge} from './history.js';
import {documentAddress, entityLink} from './links.js';
import {changed} from './place.js';
import {PAGE, row, rows} from './rows.js';
import {look} from './service.js';

const STATEMENTS = 100;

const side = (name, title, statements) => statements.length > 0 && h(`div.${name}`,
  h('p', h('strong', title)),
  h('ul', statements.map(({property, value}) =>
    h('li', h('small', text(lastPart(property)), ': '), text(cut(value, 200))))));

async function lastChange({iri, time}) {
  const {changes: [last], more} = await look('changes', {iri, limit: STATEMENTS});
  if (!last) return h('p.note', 'This change is no longer kept.');
  return [
    last.time !== time && h('p.note', `This is a later change, of ${moment(last.time)}.`),
    h('div.difference', side('go', 'Went', last.went), side('come', 'Came', last.came)),
    more && h('p.note', `Only the first ${STATEMENTS} statements are shown.`)];
}

function statementsOf(change) {
  const place = h('div');
  const ontoggle = ({target}) => target.open && replace(place, later('div', lastChange(change)));
  return h('details', {ontoggle}, h('summary', 'Statements'), place);
}

// What was removed has no page, and its source may have gone with it.
const changeRow = (change, isGone) => row({
  title: [badge(change.change), isGone ? text(change.label) : entityLink(change)],
  notes: [change.source && h('p.note', isGone ? text(change.source) :
    h('a', {href: documentAddress(change.source)}, text(change.source))), statementsOf(change)],
  facts: h('p.note', moment(change.time)),
});

export async function changesTab({before, lang}, signal) {
  const {changes, next, more} =
    await look('changes', {before: before || 'now', lang, limit: PAGE}, signal);
  const isGone = ({iri}) => changes.find(newest => newest.iri === iri).change === 'removed';
  return [
    changes.length ? rows(changes.map(change => changeRow(change, isGone(change)))) :
      h('p.nothing', 'No change is listed. The first load of a large store is not.'),
    h('p.pager', before && h('a.plain', {href: changed({before: ''})}, 'Newest'),
      more && h('a.plain', {href: changed({before: next})}, 'Older')),
  ];
}

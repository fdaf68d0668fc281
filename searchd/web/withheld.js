// The records and properties that a store keeps out of every answer.
import {get} from './api.js';
import {actionButton, ask, storeName, theStore} from './asking.js';
import {field, form, h, text} from './dom.js';
import {count, moment} from './format.js';
import {badge} from './history.js';
import {liveRegion} from './live.js';
import {PAGE, firstNamed, offsetOf, pager, row, rows} from './rows.js';
import {look, send} from './service.js';

const PARAMETERS = {record: 'iri', property: 'property'};

async function statementsOf(kind, iri) {
  const found = await get(kind === 'record' ? 'entity' : 'term', {iri, limit: 1}).catch(error => {
    if (error.status !== 404) throw error;
  });
  if (!found) return {iri, statements: 0};
  const statements = kind === 'record' ? found.statement_count + found.link_count : found.uses;
  return {iri, label: found.label, statements};
}

const measured = ({iri, label, statements}) => [text(iri), h('p.note', statements ?
  [text(label), `: ${count(statements, 'statement')}`] : 'Nothing in the store has this IRI now.')];

async function withhold({iris: typed, kind}) {
  const iris = [...new Set(typed.split(/\s+/).filter(Boolean)
    .map(iri => iri.replace(/^<(.*)>$/, '$1')))];
  if (!iris.length) throw new Error('Give at least one IRI.');
  const sizes = [];
  for (const iri of iris) sizes.push(await statementsOf(kind, iri));
  const total = sizes.reduce((sum, {statements}) => sum + statements, 0);
  const things = kind === 'record' ? count(iris.length, 'record') :
    count(iris.length, 'property', 'properties');
  return ask({
    title: `Withhold ${things}?`, verb: 'Withhold', isGrave: true,
    body: [h('p', `This removes ${count(total, 'statement')} from `, theStore(),
      ', and those of any parts. They also stay out of every later import.'),
    firstNamed(sizes, measured)],
    async act() {
      const {withheld} = await send('POST', 'withheld', {[PARAMETERS[kind]]: iris});
      const removed = withheld.reduce((sum, item) => sum + item.removed, 0);
      return h('p.note', `Withheld ${things}, and removed ${count(removed, 'statement')}.`);
    },
  });
}

const undo = ({iri, kind}) => ask({
  title: 'Stop withholding it?', verb: 'Undo',
  body: h('p', 'Readers of ', theStore(), ' will see ', text(iri), ' again.'),
  async act() {
    const {restored, load_again: lacking} =
      await send('DELETE', 'withheld', undefined, {[PARAMETERS[kind]]: iri});
    return `No longer withheld. Restored ${count(restored, 'source')}.${lacking.length ?
      ` The overview lists ${count(lacking.length, 'source')} to fetch or load again.` : ''}`;
  },
});

const withheldRow = item => row({
  key: `${item.kind} ${item.iri}`, title: [badge(item.kind), text(item.iri)],
  facts: [h('p', `From ${count(item.sources.length, 'source')}`),
    h('p.note', `Since ${moment(item.since)}`)],
  buttons: actionButton('Undo', () => undo(item), item.iri),
});

export async function withheldTab(place, signal) {
  const offset = offsetOf(place);
  function draw({withheld}) {
    const shown = withheld.slice(offset, offset + PAGE);
    return [shown.length > 0 && rows(shown.map(withheldRow)),
      !withheld.length && h('p.nothing', 'Nothing is withheld.'),
      pager(offset, shown.length, withheld.length)];
  }
  return [
    form('form.card.add', withhold, h('h2', 'Withhold'),
      h('p.note', 'Take a record down, or hide a property in every record, whatever its source ',
        'says.'),
      field('IRIs, one a line',
        h('textarea', {name: 'iris', rows: 2, required: true, spellcheck: 'false'})),
      h('div.fields', field('They are', h('select', {name: 'kind'},
        h('option', {value: 'record'}, 'Records'),
        h('option', {value: 'property'}, 'Properties')))),
      h('button.danger', `Withhold from ${storeName()}…`)),
    await liveRegion(() => look('withheld', {}, signal), draw, signal),
  ];
}

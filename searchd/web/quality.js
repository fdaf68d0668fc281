// The quality report: the counts of faults in the data, and the records behind each count.
import {field, form, h, later, text} from './dom.js';
import {capitalised, count, cut, lastPart, number} from './format.js';
import {entityLink, labelsOf} from './links.js';
import {changed, go} from './place.js';
import {PAGE, offsetOf, pager, row, rows} from './rows.js';
import {look} from './service.js';

const GROUPS = 10;
const ALL_GROUPS = 1000;
const TITLES = {
  unnamed: 'No name', language: 'No name in that language', dangling: 'Links that lead nowhere',
  datatype: 'Values that do not fit their datatype', undefined: 'Undefined classes and properties',
};

const groupName = group => (group === 'none' ? 'No class' : lastPart(group));

const valueOf = ({value, datatype}) =>
  (datatype ? `“${cut(value, 100)}” as ${lastPart(datatype)}` : cut(value, 100));

function checkCard({check, title, records, groups, group_count: groupCount}) {
  const link = (label, group) => h('a', {href: changed({check, group}), title: group}, label);
  const line = ({group, records: total, example}) => h('li',
    h('span', link(text(groupName(group)), group), example.value !== undefined &&
      example.value !== group && h('small', 'such as ', text(valueOf(example)))),
    h('span.figure', number(total)));
  return h('section.card', h('h2', TITLES[check] || capitalised(check)),
    records ? h('p', link(count(records, 'record')), ` with ${title}`) : h('p.note', 'None.'),
    groups.length > 0 && h('ul.terms', groups.map(line)),
    groupCount > groups.length && groups.length < ALL_GROUPS &&
      h('p.more', h('a', {href: changed({groups: 'all'})}, `All ${number(groupCount)} groups`)));
}

const checked = (what, iris) => h('p.note', `${what}: `, text(iris.join(', ') || 'none'), '.');

const counts = ({examined, checks, namespaces, vocabularies}) => [
  h('p', `${count(examined, 'record')} examined.`), h('div.cards', checks.map(checkCard)),
  h('div', checked('Links were checked in these namespaces', namespaces),
    checked('Terms were checked against these vocabularies', vocabularies))];

const recordRow = ({iri, label, part_of: whole, faults}, labels) => row({
  title: [whole && 'A part of ',
    entityLink(whole ? {iri: whole, label: labels[whole]} : {iri, label})],
  notes: faults.map(fault =>
    h('p.note', text(lastPart(fault.property)), ': ', text(valueOf(fault)))),
});

async function recordList(place, {total, records}, signal) {
  const labels = await labelsOf(records.map(record => record.part_of).filter(Boolean), signal);
  const group = place.group && [': ', text(groupName(place.group))];
  return [
    h('div.title', h('h2', TITLES[place.check], group, h('small', count(total, 'record'))),
      h('a', {href: changed({check: '', group: ''})}, 'All the checks')),
    records.length > 0 && rows(records.map(record => recordRow(record, labels))),
    pager(offsetOf(place), records.length, total)];
}

// The address's `lang` is the reader's, so the language to check is its `names`.
export function qualityTab(place, signal) {
  const {source, names, namespace, check, group} = place;
  const page = check ? {check, group, limit: PAGE, offset: offsetOf(place)} :
    {limit: place.groups ? ALL_GROUPS : GROUPS};
  const report = look('quality', Object.assign({source, lang: names, namespace}, page), signal);
  const input = (label, name, placeholder) =>
    field(label, h('input', {name, value: place[name], placeholder, spellcheck: 'false'}));
  const submit = fields => go(changed(Object.fromEntries([['check', ''], ['group', ''],
    ...Object.entries(fields).map(([name, value]) => [name, value.trim()])])));
  return [
    h('div', {'data-stays': 'quality'}, form('form.fields', submit,
      input('Source', 'source', 'The whole store'), input('Names in', 'names', 'Any language'),
      input('Own namespace', 'namespace', 'Found from the data'), h('button.plain', 'Check'))),
    later('div.live', report.then(check ? found => recordList(place, found, signal) : counts),
      h('p.note', 'Reading every record…')),
  ];
}

// Counts by type, site and chosen properties. Choosing a value adds its clause to the query.
import {read} from './api.js';
import {field, firstFew, form, h, menu, text} from './dom.js';
import {columnChart} from './charts.js';
import {count, cut, number} from './format.js';
import {changed, go} from './place.js';
import {hasClause, listed, toggled, withRange} from './query.js';

const MAX_GAP = 8;
const TITLES = new Map([['type', 'Type'], ['site', 'Site']]);

// {property, low, high, span} for a value that is a range: 10..<20 of numbers, 1950..1959 of years.
function rangeOf({clause}) {
  const found = /^\((.+):((-?\d[\d.e+-]*?)\.\.<?(-?\d[\d.e+-]*))\)$/.exec(clause);
  return found && {property: found[1], span: found[2], low: found[3], high: found[4]};
}

function valueItem(q, value) {
  const chosen = hasClause(q, value.clause);
  return h('li', h('a.facet-value',
    {href: toggled(q, value.clause), title: value.clause, 'aria-current': chosen && 'true'},
    text(cut(value.label || value.value, 60)), h('small', number(value.count))));
}

// Empty ranges are not sent, but need their room on the axis.
function emptyBetween(before, after) {
  const width = before.high - before.low + (before.span.includes('<') ? 0 : 1);
  return Math.max(Math.min(Math.round((after.low - before.low) / width) - 1, MAX_GAP), 0) || 0;
}

const rangeTest = (low, high) =>
  (low && high && `:${low}..${high}`) || (low && `>=${low}`) || (high && `<=${high}`);

function histogram(q, title, values) {
  const ranges = values.map(rangeOf);
  const {property} = ranges[0];
  const [least, most] = [ranges[0].low, ranges[ranges.length - 1].high];
  const bars = values.flatMap((value, index) => [
    ...Array(index ? emptyBetween(ranges[index - 1], ranges[index]) : 0).fill({value: 0}),
    {
      value: value.count,
      label: `${value.label}: ${count(value.count, 'result')}`,
      href: withRange(q, property, `:${ranges[index].span}`),
    },
  ]);
  const set = ({low, high}) => go(withRange(q, property, rangeTest(low.trim(), high.trim())));
  return [columnChart(title, bars, least, most),
    form('form.range', set,
      field('From', h('input', {name: 'low', placeholder: least})),
      field('To', h('input', {name: 'high', placeholder: most})),
      h('button.plain', 'Set'))];
}

function facetSection(place, name, values, properties) {
  const title = TITLES.get(name) || properties.get(name) || name;
  const ranges = values.filter(rangeOf);
  const items = values.filter(value => !rangeOf(value)).map(value => valueItem(place.q, value));
  const others = listed(place.by).filter(other => other !== name).join(',');
  const remove = listed(place.by).includes(name) &&
    h('a.remove', {href: changed({by: others}), 'aria-label': `Remove ${title}`}, '×');
  return (values.length > 0 || remove) && h('section.facet', h('h2', text(title), remove),
    ranges.length > 0 && histogram(place.q, title, ranges),
    items.length > 0 && firstFew(h('ul'), items, 6),
    !values.length && h('p.note', 'No result has it.'));
}

export async function facets(place, search, unasked, knownProperties, signal) {
  const names = [...new Set(['type', ...unasked, ...listed(place.by), 'site'])];
  const asked = Object.assign({}, search,
    {facets: names.join(','), limit: 0, offset: '', sort: '', facts: false});
  const [answer, properties] = await Promise.all([read('search', asked, signal), knownProperties]);
  const unused = [...properties].filter(([name]) => !names.includes(name));
  const add = name => go(changed({by: [...listed(place.by), name].join(',')}));
  return [names.map(name => facetSection(place, name, answer.facets[name], properties)),
    unused.length > 0 && menu('Narrow by…', unused, add)];
}

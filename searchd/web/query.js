// Edits the text of a query, which is all that the controls do.
import {changed} from './place.js';

export const without = (q, clause) => q.replace(clause, ' ').replace(/ {2,}/g, ' ').trim();

// A new clause must hold for both sides of an OR.
function narrowed(q, clause) {
  let outside = q.replace(/"[^"]*"/g, '');
  while (/\([^()]*\)/.test(outside)) outside = outside.replace(/\([^()]*\)/g, '');
  if (q === '*') return clause;
  return `${/\sOR\s/.test(outside) ? `(${q})` : q} ${clause}`.trim();
}

export const hasClause = (q, clause) => ` ${q} `.includes(` ${clause} `);

// The address of this search with the clause added, or taken out if it is there.
export function toggled(q, clause) {
  const rest = ` ${q} `.replace(` ${clause} `, ' ').trim();
  return changed({q: hasClause(q, clause) ? rest || '*' : narrowed(q, clause)});
}

// The same with a range such as `>=5`, or none, in place of the property's earlier ones.
export function withRange(q, property, test) {
  const name = property.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  const rest = without(q, new RegExp(`(?<!-)\\(${name}(:[^()]*\\.\\.|[<>])[^()]*\\)`, 'g'));
  return changed({q: test ? narrowed(rest, `(${property}${test})`) : rest || '*'});
}

// How a query names a property. Words read better, and cover every property of that name.
export const propertyName = ({property, property_label: label}) =>
  (/^[\p{L}\p{M} ]+$/u.test(label) ? label : `<${property}>`);

export const listed = value => (value ? value.match(/<[^>]*>|[^,]+/g) || [] : []);

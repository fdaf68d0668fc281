// Numbers, times and IRIs as people read them.

export const number = value => value.toLocaleString('en');

export const count = (value, one, many = `${one}s`) =>
  `${number(value)} ${value === 1 ? one : many}`;

export function bytes(value) {
  const power = Math.min(Math.floor(Math.log10(value || 1) / 3), 4);
  const unit = ['B', 'kB', 'MB', 'GB', 'TB'][power];
  return `${(value / 1000 ** power).toFixed(power ? 1 : 0)} ${unit}`;
}

export const moment = time =>
  new Date(time).toLocaleString(undefined, {dateStyle: 'medium', timeStyle: 'short'});

export function cut(value, length) {
  const letters = [...value];
  return letters.length > length ? `${letters.slice(0, length - 1).join('').trimEnd()}…` : value;
}

// Whole sentences, if enough of them fit.
export function opening(prose, length) {
  const short = cut(prose, length);
  const end = short.lastIndexOf('. ');
  return short !== prose && end > length / 2 ? short.slice(0, end + 1) : short;
}

// 8.917E8 as 891,700,000; anything else as it is.
const plainNumber = value => (/^-?\d\.\d{1,14}E\d{1,2}$/i.test(value) ?
  Number(value).toLocaleString('en', {maximumFractionDigits: 15}) : value);

// The year -0027 as 27 BC, as a query may write it, and 0014 as AD 14.
const plainYear = value => value.replace(/^(-?)0+([1-9]\d*)$|^-(\d+)$/,
  (all, minus, short, long) => (minus || long ? `${short || long} BC` : `AD ${short}`));

export const plainValue = (value, datatype) =>
  (datatype.endsWith('#gYear') ? plainYear : plainNumber)(value);

export const isAmount = value => /^-?\d{1,9}(\.\d+)?$|^-?\d{4}-\d\d-\d\d/.test(value);

export const bareIri = iri => iri.replace(/^https?:\/\/(www\.)?/, '');

export const lastPart = iri => iri.replace(/[/#]$/, '').split(/[/#:]/).pop() || iri;

export function sourceName(url) {
  if (url.startsWith('file:')) return lastPart(url);
  const [host, ...path] = bareIri(url).split('/').filter(Boolean);
  return [host, path.length > 1 && '…', path.pop()].filter(Boolean).join('/');
}

// A Map from each key to its items, in order.
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

export const distinct = (items, keyOf) => [...grouped(items, keyOf).values()].map(([one]) => one);

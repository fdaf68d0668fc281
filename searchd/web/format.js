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

// Undoes escapes, which a file's name may have had twice over.
function unescaped(name) {
  try {
    const plain = decodeURIComponent(name);
    return plain === name ? name : unescaped(plain);
  } catch (error) {
    return name;
  }
}

export const bareIri = iri => unescaped(iri.replace(/^https?:\/\/(www\.)?/, ''));

export const lastPart = iri => unescaped(iri.replace(/[/#]$/, '').split(/[/#:]/).pop() || iri);

// Whether a label is a few plain words, and not a code, a login or a lack of a name.
export const isTelling = label => /^\p{L}[\p{L}\p{M}\p{N} .'-]{2,34}$/u.test(label) &&
  !/\d{3}|\w\w\.\w|^(untitled|unknown|uncertain)/i.test(label);

export const capitalised = words => words.charAt(0).toUpperCase() + words.slice(1);

// A property's label beside its values: "has start date" as "start date", "^author" as "author of".
export const bareLabel = label => label.replace(/^(\^?)(has|is) (?=..)/, '$1')
  .replace(/^\^([^/]+?)( of)?$/, (all, name, isInverse) => (isInverse ? name : `${name} of`));
export const heading = label => capitalised(bareLabel(label));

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

// Stored numbers and dates, as people write them in the reader's language.
import {h, text} from './dom.js';
import {cut} from './format.js';
import {here} from './place.js';

const NUMERIC = /#(decimal|double|float|\w*[iI]nt(eger)?|long|short)$|dbpedia\.org\/datatype\//;
const DATE = /^(-?\d{4,6})-(\d\d)(?:-(\d\d)(?:T(\d\d:\d\d)(:[\d.]+)?)?)?(Z|[+-]\d\d:\d\d)?$/;

export function locale() {
  try {
    return Intl.getCanonicalLocales((here().lang || navigator.language).split(',')[0])[0];
  } catch (error) {
    return 'en';
  }
}

// The year -27 as 27 BC, as a query may write it, and 14 as AD 14.
export const plainYear = year =>
  (year < 0 ? `${-year} BC` : `${year > 0 && year < 1000 ? 'AD ' : ''}${Number(year)}`);

const dateFormats = new Map(); // which are slow to make

function dateFormat(day) {
  const key = `${locale()} ${day}`;
  if (!dateFormats.has(key)) {
    dateFormats.set(key, new Intl.DateTimeFormat(locale(),
      {year: 'numeric', month: 'long', day, timeZone: 'UTC', calendar: 'gregory'}));
  }
  return dateFormats.get(key);
}

function plainDate(stored) {
  const [, year, month, day, time, seconds = '', zone = ''] = DATE.exec(stored) || [];
  // A leap year stands in for the true one, which Intl would write in its own way.
  const date = new Date(Date.UTC(2000, month - 1, day || 1));
  if (!year || date.getUTCMonth() !== month - 1) return null;
  const words = dateFormat(day && 'numeric').formatToParts(date)
    .map(part => (part.type === 'year' ? plainYear(year) : part.value));
  const isMidnight = !time || !/[1-9]/.test(time + seconds);
  return words.join('') + (isMidnight ? '' : `, ${time}${zone.replace(/^Z?/, ' UTC')}`);
}

// A short whole number may be a year, and one with leading zeros a code, so those stay as they are.
export function plainNumber(stored) {
  if (!/^[+-]?\d+(\.\d+)?(E[+-]?\d\d?)?$/i.test(stored) || /^(-?\d{1,4}|0\d+)$/.test(stored)) {
    return null;
  }
  if (/^[+-]?\d{16,}$/.test(stored)) return stored;
  const size = Math.abs(stored);
  return Number(stored).toLocaleString(locale(),
    size < 1 ? {maximumSignificantDigits: 6} : {maximumFractionDigits: size < 1000 ? 6 : 2});
}

const plainEnd = end => (/^-?\d{4}$/.test(end) ? plainYear(end) : plainDate(end));

export function plainValue({value, datatype = ''}) {
  const ends = value.split('–').map(plainEnd); // a card joins the ends of a period so
  if (ends.length === 2 && ends.every(Boolean)) {
    return ends.join(ends.join().includes(' ') ? ' – ' : '–');
  }
  if (datatype.endsWith('#gYear') && /^-?\d+$/.test(value)) return plainYear(value);
  const isNumber = NUMERIC.test(datatype) || /^-?\d\.\d+E-?\d+$/.test(value);
  return (isNumber && plainNumber(value)) || plainDate(value) || value;
}

export const onOneLine = lines => lines.trim().replace(/\s*\n\s*/g, ' / ');

// What is stored is a pointer's rest away.
export function shownValue(literal, length) {
  const plain = plainValue(literal);
  return plain === literal.value ? text(cut(onOneLine(plain), length)) :
    h('bdi.plain-value', {title: literal.value}, plain);
}

// Edits the text of a query, which is all that the controls do.
import {changed} from './place.js';

const TOKEN = /"[^"]*"|<[a-z][^<>\s]*:[^<>\s]*>|\s+|[^]/giu;

// A bracket or a quote with no partner would spoil a clause that came after it.
function tokensOf(q) {
  const open = [];
  const tokens = (q.trim().match(TOKEN) || []).map((token, at) => {
    if (token === '(') open.push(at);
    return token === '"' || (token === ')' && open.pop() === undefined) ? ' ' : token;
  });
  return tokens.map((token, at) => (open.includes(at) ? ' ' : token));
}

// The words and clauses that must all hold. Those that OR joins are one piece.
export function pieces(q) {
  const found = [''];
  let depth = 0;
  for (const token of tokensOf(q)) {
    depth += (token === '(') - (token === ')');
    if (depth || token.trim()) found.push(found.pop() + token);
    else found.push('');
  }
  return found.filter(piece => !['', '*', 'AND'].includes(piece)).reduce((all, piece) => {
    const joins = all.length && (piece === 'OR' || /(^| )(OR|NOT)$/.test(all[all.length - 1]));
    all.push(joins ? `${all.pop()} ${piece}` : piece);
    return all;
  }, []);
}

export const hasClause = (q, clause) => pieces(q).includes(clause);

// The query without the pieces that `drops` picks, and with some clauses after the rest.
export const edited = (q, drops, ...added) =>
  [...pieces(q).filter(piece => !drops(piece)), ...added].join(' ') || '*';

export const narrowed = (q, clause) => edited(q, piece => piece === clause, clause);

// The address of this search with the clause added, or taken out if it is there.
export const toggled = (q, clause) => changed({
  q: hasClause(q, clause) ? edited(q, piece => piece === clause) : narrowed(q, clause),
});

const CLAUSE = /^((?:<[^<>\s]+:[^<>\s]*>|[^:<>=()"]|:(?=[\w-]+[:<>=/]))+)(==|[<>]=?|[:=])([^]+)$/;

// {name, sign, value} for a clause that tests one property, and otherwise null.
export function parsed(piece) {
  const [, name, sign, value] = CLAUSE.exec(piece.replace(/^\(([^]*)\)$/, '$1')) || [];
  const isOne = !piece.includes(' OR ') || /^\([^()]*\)$/.test(piece);
  return name && isOne && !/^(-|NOT )/.test(piece) && !value.startsWith('//') ?
    {name: name.trim(), sign, value: value.trim()} : null;
}

export const listed = value => (value ? value.match(/(<[^>]*>|[^,])+/g) || [] : []);

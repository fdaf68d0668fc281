// The public HTTP API. The token lives in this tab's storage, and travels only in a header.
import {problem} from './dom.js';
import {here, queryString} from './place.js';

const TOKEN_KEY = `lodeseek token ${location.pathname}`;

export const hasToken = () => sessionStorage.getItem(TOKEN_KEY) !== null;
export const setToken = token => sessionStorage.setItem(TOKEN_KEY, token);
export const forgetToken = () => sessionStorage.removeItem(TOKEN_KEY);

export const apiUrl = (path, parameters = {}) =>
  path + queryString(Object.assign({store: here().store}, parameters));

export async function request(path, parameters, options = {}) {
  const headers = new Headers(options.headers);
  if (hasToken()) headers.set('Authorization', `Bearer ${sessionStorage.getItem(TOKEN_KEY)}`);
  const reply = await fetch(apiUrl(path, parameters), Object.assign({}, options, {headers}))
    .catch(error => {
      throw error.name === 'AbortError' ? error : new Error('The service does not answer.');
    });
  if (reply.ok || reply.headers.get('Content-Type') === 'application/json') return reply;
  const {detail} = await reply.json().catch(() => ({detail: `HTTP ${reply.status}`}));
  throw Object.assign(new Error(detail[0].toUpperCase() + detail.slice(1)), {status: reply.status});
}

export const get = async (path, parameters, signal) =>
  (await request(path, parameters, {signal})).json();

// For routes that give labels.
export const read = (path, parameters, signal) =>
  get(path, Object.assign({lang: here().lang}, parameters), signal);

export async function post(path, body = {}) {
  const headers = {'Content-Type': 'application/json'};
  return (await request(path, {}, {method: 'POST', headers, body: JSON.stringify(body)})).json();
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), {href, download: name}).click();
  URL.revokeObjectURL(href);
}

// A plain link streams to disk, but cannot carry the token that a private store needs.
export function downloadAttributes(path, parameters, name) {
  async function onclick(event) {
    if (!hasToken()) return;
    event.preventDefault();
    await request(path, parameters).then(async reply => save(await reply.blob(), name),
      error => event.target.parentNode.after(problem(error)));
  }
  return {href: apiUrl(path, parameters), download: name, onclick};
}

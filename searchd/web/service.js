// The operator's requests. A failure comes in the pages' own words, and a token that has stopped
// working is asked for again, so that nothing typed is lost.
import {request} from './api.js';
import {ask} from './asking.js';
import {h} from './dom.js';
import {updateNow} from './live.js';
import {roleOfToken, signIn, signOut, tokenField} from './signin.js';
import {inPageWords} from './wording.js';

const LARGEST_PAGE = 1000;
let signingIn = null;

// Requests that are refused together share one dialog.
function signInAgain() {
  signingIn = signingIn || ask({
    title: 'Sign in again', verb: 'Sign in',
    body: [h('p', 'The service no longer accepts your token.'), tokenField()],
    act: ({token}) => signIn(token, roleOfToken).then(() => true),
  }).then(isSignedIn => (isSignedIn ? signingIn = null : new Promise(signOut)));
  return signingIn;
}

async function call(path, parameters, options) {
  try {
    return await (await request(path, parameters, options)).json();
  } catch (error) {
    if (error.status === 401) return signInAgain().then(() => call(path, parameters, options));
    throw error.status ? new Error(inPageWords(error.message)) : error;
  }
}

export const look = (path, parameters, signal) => call(path, parameters, {signal});

// Every item of a paged list, such as "jobs".
export async function lookAtAll(path, parameters) {
  const items = [];
  for (let total = 1; items.length < total;) {
    const page = await look(path,
      Object.assign({}, parameters, {limit: LARGEST_PAGE, offset: items.length}));
    items.push(...page[path]);
    total = page[path].length && page.total;
  }
  return items;
}

// An object goes as JSON, and a string as a list of addresses.
export function send(method, path, body, parameters) {
  const isList = typeof body === 'string';
  const headers = {'Content-Type': isList ? 'text/uri-list' : 'application/json'};
  const options = {method, headers, body: isList ? body : JSON.stringify(body)};
  return call(path, parameters, options).finally(updateNow);
}

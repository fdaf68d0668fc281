// Signing in, for the readers of a private store and for the operator.
import {forgetToken, get, setToken} from './api.js';
import {field, form, h} from './dom.js';

// "operator" for the main token, "narrow" for another that the service knows, or else null. Only
// the main token may see the stores' details, and the refusal tells the others apart.
export async function roleOfToken() {
  if ((await get('health')).operator) return 'operator';
  return get('stores', {details: true}).then(() => 'operator',
    ({status}) => (status === 403 ? 'narrow' : null));
}

const opensStore = () => get('stats', {limit: 0}).then(() => true, () => false);

// Keeps the token if `isAccepted` then finds it good.
export async function signIn(typed, isAccepted) {
  const token = typed.trim();
  setToken(token);
  if (/^[ -~]+$/.test(token) && await isAccepted()) return;
  forgetToken();
  throw new Error('That token was not accepted.');
}

export function signOut() {
  forgetToken();
  location.reload();
}

export const tokenField = () => field('Token',
  h('input', {name: 'token', type: 'password', required: true, autocomplete: 'off'}));

export function signInForm(asOperator = false) {
  const submit = ({token}) =>
    signIn(token, asOperator ? roleOfToken : opensStore).then(() => location.reload());
  // With a method of post, the token stays out of the address even if the script fails.
  const element = form('form.card.sign-in', submit, tokenField(), h('button.primary', 'Sign in'),
    h('p.note', 'The operator’s token is in the file ', h('code', 'token'),
      ' in the data folder. It is kept until this tab closes.'));
  element.method = 'post';
  return element;
}

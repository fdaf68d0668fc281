import {forgetToken, get, setToken} from './api.js';
import {field, form, h} from './dom.js';

// A reader of a private store needs only a token that opens it.
async function isAccepted(asOperator) {
  if (asOperator) return (await get('health')).operator;
  return get('stats', {limit: 0}).then(() => true, () => false);
}

export function signInForm(asOperator = false) {
  async function submit({token}) {
    setToken(token.trim());
    if (/^[ -~]+$/.test(token.trim()) && await isAccepted(asOperator)) return location.reload();
    forgetToken();
    throw new Error('That token was not accepted.');
  }
  // With a method of post, the token stays out of the address even if the script fails.
  const element = form('form.card.sign-in', submit,
    field('Token',
      h('input', {name: 'token', type: 'password', required: true, autocomplete: 'off'})),
    h('button.primary', 'Sign in'),
    h('p.note', 'The operator’s token is in the file ', h('code', 'token'),
      ' in the data folder. It is kept until this tab closes.'));
  element.method = 'post';
  return element;
}

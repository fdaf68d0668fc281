// Questions in a dialog, and the line that says how an action went.
import {button, form, h, replace} from './dom.js';
import {here} from './place.js';

export const storeName = () => here().store || 'default';
export const theStore = (name = storeName()) => ['the store ', h('strong', name)];

// Shows a form until `act` has taken its fields, and gives what that gave; or undefined if the
// question is cancelled. What `act` throws is shown in the dialog.
export function ask({title, body, verb, act, isGrave = false}) {
  return new Promise(resolve => {
    const confirm = h(isGrave ? 'button.danger' : 'button.primary', verb);
    const cancel = button('Cancel', () => dialog.close());
    async function submit(fields) {
      confirm.disabled = cancel.disabled = true;
      resolve(await act(fields).finally(() => confirm.disabled = cancel.disabled = false));
      dialog.close();
    }
    function onclose() {
      dialog.remove();
      resolve();
    }
    const dialog = h('dialog.card', {'aria-label': title, onclose},
      form('form', submit, h('h2', title), body, h('div.actions', confirm, cancel)));
    document.querySelector('main').append(dialog);
    dialog.showModal();
    (dialog.querySelector('input, select') || cancel).focus();
  });
}

const outcome = h('div.toast', {role: 'status'});

// Runs an action, and shows the words that it gives, or its failure.
export async function perform(action) {
  if (!outcome.isConnected) document.querySelector('main').append(outcome);
  replace(outcome);
  const show = (kind, words) => words && replace(outcome,
    h(kind, h('span', words), button('Dismiss', () => replace(outcome), 'quiet')));
  await action().then(words => show('p.notice', words), ({message}) => show('p.problem', message));
}

// A button for an action on one of several things, which `subject` names for a screen reader.
export const actionButton = (label, action, subject, kind = 'plain') => h(`button.${kind}`, {
  type: 'button', 'aria-label': subject && `${label}: ${subject}`, onclick: () => perform(action),
}, label);

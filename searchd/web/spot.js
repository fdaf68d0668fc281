// The reader's spot on a page: how far they have scrolled, and which control they are on. Pages are
// drawn afresh, so a control is known again by its name, within its `data-stays` region if any.

const CONTROLS = 'a[href], button, input, select, summary, textarea';

const nameOf = control => `${control.tagName} ${control.dataset.key ||
  control.getAttribute('aria-label') || control.name || control.textContent}`;

function controlsIn(region) {
  const scope = [...document.querySelectorAll('[data-stays]')]
    .find(({dataset}) => dataset.stays === region) || document.querySelector('main');
  return [...scope.querySelectorAll(CONTROLS)];
}

const namesakes = (region, name) => controlsIn(region).filter(each => nameOf(each) === name);

export function spotOf(control) {
  const holder = control.closest('[data-stays]');
  const region = holder ? holder.dataset.stays : '';
  const name = control.matches(CONTROLS) ? nameOf(control) : '';
  const index = namesakes(region, name).indexOf(control);
  return {scroll: window.scrollY, region, name: index < 0 ? '' : name, index};
}

// False if the control is not there. With `orNearby`, the first of its region will then do.
export function returnTo({scroll, region, name, index}, orNearby = false) {
  const found = namesakes(region, name);
  const control = found[index] || found[0] || (orNearby && region && controlsIn(region)[0]);
  window.scrollTo(0, scroll);
  if (!control) return false;
  // The page may have changed around it, and focus brings it back into view.
  control.focus();
  return true;
}

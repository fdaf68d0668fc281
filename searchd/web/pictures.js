// Pictures named in the data. Loading one tells its host who is reading, so the server's
// Content-Security-Policy forbids it until the operator or the reader agrees.
import {button, h, isWebUrl} from './dom.js';

const mode = document.documentElement.dataset.images; // off, reader or operator

function choose(on) {
  document.cookie = `lodeseek_images=on; SameSite=Strict; Max-Age=${on ? 365 * 86400 : 0}`;
  location.reload();
}

const isPicture = ({kind, value, property}) => kind === 'iri' && isWebUrl(value) &&
  (/\.(jpe?g|png|gif|webp|svg)(\?|$)/i.test(value) ||
    /(depiction|thumbnail|image|img|logo)$/i.test(property));

export function picture(entity) {
  const found = entity.statements.filter(isPicture);
  const best = found.find(({property}) => /thumbnail$/i.test(property)) || found[0];
  if (!best) return null;
  if (mode === 'off') {
    return h('p.note', button('Show pictures', () => choose(true), 'quiet'),
      ' They load from other sites.');
  }
  const onerror = event => event.target.remove();
  return h('img.picture', {src: best.value, alt: `Picture of ${entity.label}`, onerror});
}

export const pictureSwitch = () =>
  mode === 'reader' && button('Stop loading pictures', () => choose(false), 'quiet');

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

export const pictureOffer = () => mode === 'off' &&
  h('p.note', button('Show pictures', () => choose(true), 'quiet'), ' They load from other sites.');

const onerror = event => event.target.remove();

export function picture(entity) {
  const found = entity.statements.filter(isPicture);
  const best = found.find(({property}) => /thumbnail$/i.test(property)) || found[0];
  const src = entity.image || (best && best.value);
  if (!src) return null;
  return pictureOffer() || h('img.picture', {src, alt: `Picture of ${entity.label}`, onerror});
}

// In a list there is no room to ask, so these wait until pictures are allowed.
export const thumbnail = ({image}) => image && mode !== 'off' &&
  h('img.thumbnail', {src: image, alt: '', loading: 'lazy', onerror});

export const pictureSwitch = () =>
  mode === 'reader' && button('Stop loading pictures', () => choose(false), 'quiet');

// The menu of the languages in which the store has names.
import {read} from './api.js';
import {menu} from './dom.js';
import {distinct} from './format.js';
import {address, go, here} from './place.js';

async function storedLanguages() {
  const key = `lodeseek languages ${location.pathname} ${here().store || ''}`;
  if (sessionStorage.getItem(key) === null) {
    const {profile} = await read('search', {q: '*', limit: 0, count: 'exact', profile: true});
    sessionStorage.setItem(key, profile.languages.join());
  }
  return sessionStorage.getItem(key).split(',').filter(Boolean);
}

const names = new Intl.DisplayNames('en', {type: 'language', fallback: 'none'});

export async function languageMenu() {
  const {lang} = here();
  const stored = await storedLanguages().catch(() => []);
  const named = [...(lang ? [lang] : []), ...stored.map(tag => tag.split('-')[0])]
    .map(tag => [tag, /^[a-z]{2,3}$/i.test(tag) && tag !== 'mul' && names.of(tag)])
    .filter(([tag, name]) => name || tag === lang).map(([tag, name]) => [tag, name || tag]);
  const options = distinct(named, ([, name]) => name).sort(([, a], [, b]) => a.localeCompare(b));
  const choose = tag => go(address(Object.assign(here(), {lang: tag})));
  return (lang || options.length > 1) && menu('Language', options, choose, lang);
}

import {h} from './dom.js';

// Headline numbers, each [label, value].
export const figures = pairs =>
  h('dl.figures', pairs.map(([label, value]) => h('div.card', h('dt', label), h('dd', value))));

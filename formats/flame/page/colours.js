// The colours of boxes. Each has a contrast of 4.5:1 or more with its label, in both themes.
import {isComparison} from './data.js';

/** @typedef {{fill: string, ink: string}} Paint */

const [DARK_INK, LIGHT_INK] = ['#1c1917', '#fafaf9'];

export const isDark = () => document.documentElement.classList.contains('dark');

/** @param {number} hue @param {number} saturation @param {number} light @param {number} dark @returns {Paint} */
const shade = (hue, saturation, light, dark) => (isDark()
  ? {fill: `hsl(${hue} ${saturation * 0.8}% ${dark}%)`, ink: LIGHT_INK}
  : {fill: `hsl(${hue} ${saturation}% ${light}%)`, ink: DARK_INK});

/** @param {number} change From -1, for removed, to 1, for new. */
function paintOfChange(change) {
  const strength = Math.min(1, 2.5 * Math.abs(change));
  return shade(change > 0 ? 4 : 214, 85 * strength, 88 - 22 * strength, 27 + 11 * strength);
}

/** @param {number} hue @param {string} kind @param {boolean} inlined */
function paintOfCode(hue, kind, inlined) {
  if (kind === 'thread') return shade(hue, 15, 82, 32);
  const saturation = kind === 'jit' ? 48 : 85;
  return inlined ? shade(hue, saturation, 84, 20) : shade(hue, saturation, 66, 30);
}

/**
 * @param {import('./tree.js').Box} box
 * @param {boolean | undefined} isMatch Undefined without a search.
 * @returns {Paint}
 */
export function paintOf({frame, total, before}, isMatch) {
  if (isMatch) return {fill: 'hsl(295 85% 70%)', ink: DARK_INK};
  if (isMatch === false) return shade(frame.hue, 12, 88, 22);
  if (isComparison) return paintOfChange((total - before) / Math.max(total, before) || 0);
  return paintOfCode(frame.hue, frame.func.kind, frame.inlined);
}

/** @returns {Record<string, Paint>} */
export const colourKeys = () => (isComparison
  ? {'costs more': paintOfChange(1), 'the same': paintOfChange(0), 'costs less': paintOfChange(-1)}
  : {user: paintOfCode(28, 'user', false), inlined: paintOfCode(28, 'user', true),
     kernel: paintOfCode(205, 'kernel', false), JIT: paintOfCode(120, 'jit', false)});

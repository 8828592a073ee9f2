// Describes a box, for the tooltip and for screen readers.
import {byId, element} from './dom.js';
import {changeInWords, costInWords, pathOf} from './format.js';
/** @import {Box} from './tree.js' */

/** @param {import('./data.js').Func} func */
export const originOf = ({index, binary, kind}) =>
  [binary, index >= 0 && {kernel: 'kernel', jit: 'JIT', thread: 'thread'}[kind]].filter(Boolean).join(' · ');

/** @param {Box} box */
export const describeBox = ({frame, total, self, before}) => [
  frame.func.name,
  costInWords(total, self),
  changeInWords(total, before),
  pathOf(frame),
  [originOf(frame.func), frame.inlined && 'inlined'].filter(Boolean).join(' · '),
].filter(Boolean);

export function hideTip() {
  byId('tip').hidden = true;
}

/** @param {Box} box @param {{clientX: number, clientY: number}} pointer */
export function showTip(box, {clientX, clientY}) {
  const tip = byId('tip');
  tip.hidden = false;
  tip.replaceChildren(...describeBox(box).map(line => element('div', {}, [line])));
  const below = clientY + 18;
  tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${below + tip.offsetHeight < innerHeight ? below : Math.max(0, clientY - tip.offsetHeight - 10)}px`;
}

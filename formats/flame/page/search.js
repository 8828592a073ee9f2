// A search as it goes on: its matches, the one that has been stepped to, and the words for them.
import {funcs, isComparison, whole} from './data.js';
import {byId, enable} from './dom.js';
import {counted, figure, percent} from './format.js';
import {matchPattern, matchText} from './matcher.js';
import {Matches} from './matches.js';

export class Search {
  #names = funcs.map(func => func.name);
  #query = {text: '', isPattern: false};
  #stopPattern = () => {};
  /** Why there are no flags. */
  #note = '';
  #stop = -1;
  /** @type {Uint8Array | null} */
  flags = null;
  /** @type {Matches | null} */
  matches = null;

  /** @param {() => void} onLateOutcome Called when a pattern has run. */
  constructor(onLateOutcome) {
    this.onLateOutcome = onLateOutcome;
  }

  /** @param {string} text @param {boolean} isPattern @param {import('./tree.js').Tree} tree */
  update(text, isPattern, tree) {
    if (text !== this.#query.text || isPattern !== this.#query.isPattern) {
      this.#query = {text, isPattern};
      this.#start();
    }
    if (this.matches?.flags !== this.flags || this.matches.tree !== tree) {
      this.matches = this.flags && new Matches(tree, this.flags);
      this.#stop = -1;
    }
    const words = this.#inWords();
    // A screen reader would read it out again.
    if (byId('matched').textContent !== words) byId('matched').textContent = words;
    for (const id of ['previous', 'next']) enable(id, Boolean(this.matches?.stops.length));
  }

  /** The box of the next or the previous match, dearest first. @param {1 | -1} direction */
  step(direction) {
    const count = this.matches?.stops.length;
    if (!count) return undefined;
    this.#stop = (Math.max(this.#stop, direction < 0 ? 0 : -1) + direction + count) % count;
    return this.matches?.boxOf(this.#stop);
  }

  #start() {
    const {text, isPattern} = this.#query;
    /** @param {import('./matcher.js').Outcome} outcome */
    const take = outcome => {
      [this.flags, this.#note] = 'flags' in outcome ? [outcome.flags, ''] : [null, outcome.problem];
    };
    this.#stopPattern();
    [this.flags, this.#note] = [null, text && 'Searching…'];
    if (text && !isPattern) take(matchText(this.#names, text));
    if (!text || !isPattern) return;
    this.#stopPattern = matchPattern(this.#names, text, outcome => {
      take(outcome);
      queueMicrotask(this.onLateOutcome);
    });
  }

  #inWords() {
    if (!this.matches) return this.#note;
    const {cost, funcCount, placeCount, stops} = this.matches;
    if (placeCount === 0) return 'No match';
    const before = isComparison ? `, was ${percent(cost.before, whole.before)}` : '';
    const step = this.#stop < 0 ? '' : ` · ${figure(this.#stop + 1)} of ${figure(stops.length)}`;
    return `${percent(cost.total, whole.total)} matched${before}: ` +
        `${counted(funcCount, 'functions')} in ${counted(placeCount, 'places')}${step}`;
  }
}

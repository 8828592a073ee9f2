// Where the functions that match a search lie in a tree.
import {ends, frameAt, nodeCount, parents} from './data.js';
import {childrenOf} from './tree.js';
/** @import {Func} from './data.js' */
/** @import {Box, Tree} from './tree.js' */

export class Matches {
  /** @param {Tree} tree @param {Uint8Array} flags By function. */
  constructor(tree, flags) {
    this.tree = tree;
    this.flags = flags;
    /** Of the stacks that hold a match. */
    this.cost = {total: 0, before: 0};
    /** How many nodes match before each one. */
    this.ranks = new Int32Array(nodeCount + 1);
    /** Whether each node, or one of its callers, matches. */
    this.isUnder = new Uint8Array(nodeCount);
    /** @type {number[]} */
    const places = [];
    for (let node = 0; node < nodeCount; node++) {
      const isMatch = this.has(frameAt(node).func);
      if (isMatch && tree.sizesBelow[node] > 0) places.push(node);
      this.ranks[node + 1] = places.length;
      this.isUnder[node] = Number(isMatch || (parents[node] >= 0 && this.isUnder[parents[node]] === 1));
      if (!this.isUnder[node]) continue;
      this.cost.total += tree.weights.self[node];
      this.cost.before += tree.weights.before[node];
    }
    places.sort((left, right) => tree.sizesBelow[right] - tree.sizesBelow[left]);
    /** @type {Map<Func, number>} */
    const dearest = new Map();
    for (const node of places) dearest.set(frameAt(node).func, dearest.get(frameAt(node).func) ?? node);
    this.funcCount = dearest.size;
    this.placeCount = places.length;
    /** What can be stepped to. Inverted, a caller is in as many boxes as it has stacks, so one stands for all. */
    this.stops = tree.inverted ? [...dearest.values()] : places;
  }

  /** @param {Func} func */
  has(func) {
    return this.flags[func.index] === 1;
  }

  /** Whether the box, or one under it, matches. @param {Box} box */
  lieIn(box) {
    return box.nodes.some(node =>
      (this.tree.inverted ? this.isUnder[node] === 1 : this.ranks[ends[node]] > this.ranks[node]));
  }

  /** @param {number} stop */
  boxOf(stop) {
    const {root, inverted, sizes, sizesBelow} = this.tree;
    const path = [this.stops[stop]];
    if (inverted) {
      for (let node = path[0]; sizes[node] === 0; path.push(node)) {
        const end = ends[node++];
        for (let other = node; other < end; other = ends[other]) {
          if (sizesBelow[other] > sizesBelow[node]) node = other;
        }
      }
    } else {
      for (let node = parents[path[0]]; node >= 0; node = parents[node]) path.push(node);
    }
    return path.reduceRight((box, node) => childrenOf(box).find(({frame}) => frame === frameAt(node)) ?? box, root);
  }
}

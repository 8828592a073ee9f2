// What functions cost in the whole profile. However a function recurses, a stack counts once.
import {allWeights, ends, frameAt, funcs, nodeCount, parents, withCallees} from './data.js';
/** @import {Func} from './data.js' */

/** @typedef {{func: Func, self: number, total: number, selfBefore: number, before: number}} Cost */

const nodeTotals = withCallees(allWeights.self);
const nodeTotalsBefore = withCallees(allWeights.before);

/**
 * @param {(node: number) => Func | null} ownerOf Which function a node is counted for.
 * @returns {Map<Func, Cost>}
 */
function addUp(ownerOf) {
  /** @type {Map<Func, Cost>} */
  const sums = new Map();
  const countedUpTo = new Int32Array(funcs.length);
  for (let node = 0; node < nodeCount; node++) {
    const func = ownerOf(node);
    if (!func) continue;
    const sum = sums.get(func) ?? {func, self: 0, total: 0, selfBefore: 0, before: 0};
    sums.set(func, sum);
    sum.self += allWeights.self[node];
    sum.selfBefore += allWeights.before[node];
    if (node < countedUpTo[func.index]) continue;
    countedUpTo[func.index] = ends[node];
    sum.total += nodeTotals[node];
    sum.before += nodeTotalsBefore[node];
  }
  return sums;
}

/** @param {number} node */
const funcAt = node => (node < 0 ? null : frameAt(node).func);

/** @param {Map<Func, Cost>} sums */
const dearestFirst = sums => [...sums.values()].sort((a, b) => b.total - a.total || b.before - a.before);

export const funcCosts = addUp(funcAt);

/** Each with the part of the function's cost that it asked for. @param {Func} func */
export const callerCosts = func => dearestFirst(addUp(node => (funcAt(node) === func ? funcAt(parents[node]) : null)));

/** Each with what it costs when the function calls it. @param {Func} func */
export const calleeCosts = func => dearestFirst(addUp(node => (funcAt(parents[node]) === func ? funcAt(node) : null)));

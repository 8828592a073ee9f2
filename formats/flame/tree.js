// The call tree. Boxes are made only when they are wide enough to draw, so a view of a million
// nodes costs as little as a small one, inverted or not.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const isComparison = 'before' in data;
const frames = data.frames.map(([name, binary, file, line, hue, inlined, kind]) => ({
  name: data.texts[name], binary: data.texts[binary], file: data.texts[file], line, hue, inlined, kind,
}));

// Nodes are in the order of a walk: each is followed by all that it calls, up to its end.
const count = data.depth.length;
const parents = new Int32Array(count);
const ends = Int32Array.from(data.depth, (_, node) => node + 1);
const selfBefore = data.before ?? new Float64Array(count);
const totals = Float64Array.from(data.self);
const totalsBefore = Float64Array.from(selfBefore);
for (let node = 0, path = []; node < count; node++) {
  parents[node] = path[data.depth[node] - 1] ?? -1;
  path[data.depth[node]] = node;
}
for (let node = count - 1; node >= 0; node--) {
  const parent = parents[node];
  if (parent < 0) continue;
  totals[parent] += totals[node];
  totalsBefore[parent] += totalsBefore[node];
  ends[parent] = Math.max(ends[parent], ends[node]);
}

function rootBox(children) {
  const sum = values => values.reduce((all, value) => all + value, 0);
  return {frame: {name: 'all', kind: 'thread', hue: 250}, parent: null, depth: 0, self: 0,
          total: sum(data.self), before: sum(selfBefore), children};
}

function childrenOf(box) {
  if (typeof box.children === 'function') box.children = box.children(box);
  return box.children;
}

const calleesIn = (first, end) => parent => {
  const boxes = [];
  for (let node = first; node < end; node = ends[node]) {
    boxes.push({frame: frames[data.frame[node]], parent, depth: parent.depth + 1, self: data.self[node],
                total: totals[node], before: totalsBefore[node], children: calleesIn(node + 1, ends[node])});
  }
  return boxes;
};

// Each stack is a leaf, which has its cost, and the node that the walk up from it has reached.
const callersOf = (leaves, reached) => parent => {
  const byFrame = new Map();
  leaves.forEach((leaf, index) => {
    const node = reached[index];
    if (node < 0) return;
    const frame = frames[data.frame[node]];
    let box = byFrame.get(frame);
    if (!box) {
      box = {frame, parent, depth: parent.depth + 1, total: 0, before: 0, leaves: [], reached: []};
      box.children = callersOf(box.leaves, box.reached);
      byFrame.set(frame, box);
    }
    box.total += data.self[leaf];
    box.before += selfBefore[leaf];
    box.leaves.push(leaf);
    box.reached.push(parents[node]);
  });
  return [...byFrame.values()].sort((left, right) => right.total - left.total);
};

function treeOf(inverted) {
  if (!inverted) return rootBox(calleesIn(0, count));
  const leaves = [...data.depth.keys()].filter(node => data.self[node] > 0 || selfBefore[node] > 0);
  return rootBox(callersOf(leaves, leaves));
}

// Marks the frames that match, and returns the cost of the stacks that hold one.
function search(text) {
  let matches = name => name.toLowerCase().includes(text.toLowerCase());
  try {
    const pattern = new RegExp(text, 'i');
    const asText = matches;
    matches = name => asText(name) || pattern.test(name);
  } catch {
    // Names are full of brackets, so what is no pattern is plain text.
  }
  for (const frame of frames) frame.matches = text !== '' && matches(frame.name);
  let cost = 0;
  for (let node = 0; node < count;) {
    const isMatch = frames[data.frame[node]].matches;
    if (isMatch) cost += totals[node];
    node = isMatch ? ends[node] : node + 1;
  }
  return cost;
}

// A function's cost by line, beside its source if the page holds that.
import {data, frames, isComparison} from './data.js';
import {barCell, byId, cell, element, tableOf} from './dom.js';
import {amount, difference, percent} from './format.js';
/** @import {Cost} from './costs.js' */

/** @typedef {Map<number, {self: number, total: number}>} CostByLine */

const CONTEXT_LINES = 3;
const sourceTexts = new Map(data.sources);

/** @param {number[]} numbers @param {number} lineCount Of the source. */
function withContext(numbers, lineCount) {
  const shown = new Set(numbers);
  for (const number of numbers) {
    const last = Math.min(lineCount, number + CONTEXT_LINES);
    for (let near = Math.max(1, number - CONTEXT_LINES); near <= last; near++) shown.add(near);
  }
  return [...shown].sort((left, right) => left - right);
}

/** @param {string} file @param {CostByLine} costs @param {Cost} cost */
function tableOfLines(file, costs, {func, total}) {
  const source = sourceTexts.get(file)?.replace(/\r?\n$/, '').split(/\r?\n/);
  const start = source && file === func.file && func.line ? [func.line] : [];
  const numbers = withContext([...start, ...costs.keys()], source?.length ?? 0);
  /** @param {number | undefined} value */
  const share = value =>
    (value ? Object.assign(barCell(percent(value, total), value / total), {title: amount(value)}) : cell(''));
  const rows = numbers.flatMap((number, index) => {
    const line = costs.get(number);
    const row = element('tr', {'data-total': line?.total ?? 0}, [
      share(line?.self), share(line?.total), cell(String(number)), cell(source?.[number - 1] ?? ''),
    ]);
    const followsGap = source && index > 0 && numbers[index - 1] < number - 1;
    return followsGap ? [element('tr', {}, ['', '', '⋮', ''].map(text => cell(text))), row] : [row];
  });
  const caption = `Lines of ${file}${isComparison ? ', after' : ''}`;
  return tableOf(caption, ['Own', 'Total', 'Line', source ? 'Source' : ''], rows);
}

/** @param {Cost} cost @returns {HTMLElement[]} */
function linesOf(cost) {
  /** @type {Map<string, CostByLine>} */
  const byFile = new Map();
  let placed = 0;
  for (const [frame, file, line, self, total] of data.lines) {
    if (frames[frame].func !== cost.func) continue;
    const path = data.files[file];
    byFile.set(path, (byFile.get(path) ?? new Map()).set(line, {self, total}));
    placed += self;
  }
  if (byFile.size === 0) {
    return [element('p', {}, [cost.total ? 'The profile has no lines for it.' : 'It is not in the later profile.'])];
  }
  const rest = difference(cost.self, placed);
  return [...[...byFile].map(([file, costs]) => tableOfLines(file, costs, cost)),
          ...rest > 0 ? [element('p', {}, [`Without a line: ${amount(rest)} (${percent(rest, cost.total)})`])] : []];
}

/** Starts at the dearest line, which may be far down in a long function. @param {Cost} cost */
export function showLines(cost) {
  const panel = byId('lines');
  panel.replaceChildren(...linesOf(cost));
  panel.scrollTop = 0;
  const [dearest] = [...panel.querySelectorAll('tr')].filter(row => row.dataset.total)
      .sort((left, right) => Number(right.dataset.total) - Number(left.dataset.total));
  const below = dearest ? dearest.getBoundingClientRect().bottom - panel.getBoundingClientRect().bottom : 0;
  if (below > 0) panel.scrollTop = below + panel.clientHeight / 2;
}

// The panel about the selected function.
import {calleeCosts, callerCosts, funcCosts} from './costs.js';
import {isComparison} from './data.js';
import {barCell, byId, cell, element, enable, showText, tableOf} from './dom.js';
import {amount, changeInWords, costInWords, counted, pathOf, percent} from './format.js';
import {showLines} from './lines.js';
import {changeCell, nameCell} from './table.js';
import {originOf} from './tooltip.js';
/** @import {Cost} from './costs.js' */
/** @import {Func} from './data.js' */

const NEIGHBOURS_AT_FIRST = 200;

/** @type {Cost | undefined} */
let detailed;

/**
 * @param {string} id
 * @param {string} title
 * @param {Cost[]} costs
 * @param {number} all What their shares are of.
 * @param {(func: Func) => void} select
 */
function showNeighbours(id, title, costs, all, select, limit = NEIGHBOURS_AT_FIRST) {
  const rows = costs.slice(0, limit).map(({func, total, before}) => element('tr', {}, [
    barCell(percent(total, all), total / all),
    isComparison ? changeCell(total, before) : cell(amount(total, true)),
    nameCell(func, select),
  ]));
  const titles = ['Share', isComparison ? 'Change' : 'Cost', 'Function'];
  byId(id).replaceChildren(rows.length ? tableOf(title, titles, rows) : element('p', {}, [`No ${id}.`]));
  if (costs.length <= limit) return;
  const more = element('button', {}, [`Show more (${counted(costs.length - limit, 'functions')} left)`]);
  more.onclick = () => showNeighbours(id, title, costs, all, select, 2 * limit);
  byId(id).append(more);
}

/** @param {Func | undefined} func @param {(func: Func) => void} select */
export function showDetails(func, select) {
  const cost = func && funcCosts.get(func);
  if (cost === detailed) return;
  detailed = cost;
  const hadFocus = byId('details').contains(document.activeElement);
  byId('details').hidden = !cost;
  if (cost) {
    showText('name', cost.func.name);
    const change = changeInWords(cost.total, cost.before);
    showText('cost', costInWords(cost.total, cost.self) + (change && `; ${change}`));
    showText('path', pathOf(cost.func));
    showText('binary', originOf(cost.func));
    enable('copy-path', cost.func.file !== '');
    byId('copied').textContent = '';
    showNeighbours('callers', 'Callers', callerCosts(cost.func), cost.total, select);
    showNeighbours('callees', 'Callees', calleeCosts(cost.func), cost.total, select);
    showLines(cost);
    for (const id of ['callers', 'callees']) byId(id).scrollTop = 0;
  }
  // The button that had the focus is gone.
  if (hadFocus) byId(cost ? 'name' : 'graph').focus();
}

// The table of functions. For a comparison it is the list of changes.
import {funcCosts} from './costs.js';
import {isComparison, whole} from './data.js';
import {barCell, byId, cell, element, showText} from './dom.js';
import {amount, asScaled, counted, difference, percent, relativeChange, signedAmount} from './format.js';
import {labelOf} from './labels.js';
import {originOf} from './tooltip.js';
/** @import {Cost} from './costs.js' */
/** @import {Func} from './data.js' */

/**
 * @typedef {object} Column
 * @property {string} id
 * @property {string} title
 * @property {(left: Cost, right: Cost) => number} order
 * @property {(cost: Cost) => HTMLElement} [show] The column of names has none.
 */

const ROWS_AT_ONCE = 100;
const NAME_ROOM = 30;
const alphabet = new Intl.Collator('en');

/** @param {number} after @param {number} before */
export function changeCell(after, before) {
  const change = difference(after, before);
  const made = cell(signedAmount(change), ['less', '', 'more'][Math.sign(change) + 1]);
  made.title = relativeChange(after, before);
  return made;
}

/** @param {Func} func @param {(func: Func) => void} select */
export function nameCell(func, select) {
  const {total = 0, before = 0} = funcCosts.get(func) ?? {};
  const fate = isComparison && (total === 0 || before === 0) ? relativeChange(total, before) : '';
  const button = element('button', {title: func.name}, [
    fate && element('small', {}, [`${fate} `]), labelOf(func.name, NAME_ROOM), ' ',
    element('small', {}, [originOf(func)]),
  ]);
  button.onclick = () => select(func);
  return element('td', {}, [button]);
}

/** @type {(id: string, title: string, size: (cost: Cost) => number, show: (cost: Cost) => HTMLElement) => Column} */
const figureColumn = (id, title, size, show) => ({id, title, show, order: (left, right) => size(right) - size(left)});

/** @param {number} value */
function shareCell(value) {
  const made = barCell(percent(value, whole.total), value / whole.total);
  made.prepend(element('small', {}, [`${amount(value, true)} `]));
  return made;
}

/** @type {Column[]} */
const COLUMNS = [
  ...isComparison ? [
    figureColumn('change', 'Change', cost => Math.abs(difference(cost.self, cost.selfBefore)),
                 cost => changeCell(cost.self, cost.selfBefore)),
    figureColumn('before', 'Before', cost => cost.selfBefore, cost => cell(asScaled(amount(cost.selfBefore, true)))),
    figureColumn('own', 'After', cost => cost.self, cost => cell(amount(cost.self, true))),
    figureColumn('total', 'Total', cost => Math.abs(difference(cost.total, cost.before)),
                 cost => changeCell(cost.total, cost.before)),
  ] : [
    figureColumn('own', 'Own', cost => cost.self, cost => shareCell(cost.self)),
    figureColumn('total', 'Total', cost => cost.total, cost => shareCell(cost.total)),
  ],
  {id: 'name', title: 'Function', order: (left, right) => alphabet.compare(left.func.name, right.func.name)},
];

export class FunctionTable {
  /** @type {Cost[]} */
  #costs = [];
  /** @type {Map<Func, HTMLElement>} */
  #rows = new Map();
  #body = element('tbody');
  #sort = '';
  /** @type {Uint8Array | null | undefined} */
  #flags;
  /** @type {Func | undefined} */
  #selected;

  /** @param {{select: (func: Func) => void, sort: (sort: string) => void}} actions */
  constructor(actions) {
    this.actions = actions;
    this.heads = COLUMNS.map(({id, title}) => {
      const button = element('button', {}, [title]);
      button.onclick = () => actions.sort(this.#sort === id ? `-${id}` : id);
      return element('th', {scope: 'col', id: `by-${id}`}, [button]);
    });
    const caption = isComparison ? 'Changes of own cost, and of the total with callees' : 'Functions';
    byId('table').append(element('caption', {}, [caption]),
                         element('thead', {}, [element('tr', {}, this.heads)]), this.#body);
    byId('more').onclick = () => this.#addRows();
  }

  /** @param {string} sort @param {Uint8Array | null} flags Which are listed. @param {Func | undefined} selected */
  show(sort, flags, selected) {
    if (this.#selected) this.#rows.get(this.#selected)?.removeAttribute('aria-current');
    this.#selected = selected;
    if (selected) this.#rows.get(selected)?.setAttribute('aria-current', 'true');

    const isReversed = sort.startsWith('-');
    const column = COLUMNS.find(({id}) => id === sort.slice(Number(isReversed))) ?? COLUMNS[0];
    const order = (isReversed ? '-' : '') + column.id;
    if (order === this.#sort && flags === this.#flags) return;
    [this.#sort, this.#flags] = [order, flags];
    for (const head of this.heads) head.removeAttribute('aria-sort');
    const isAscending = isReversed !== (column.id === 'name');
    this.heads[COLUMNS.indexOf(column)].setAttribute('aria-sort', isAscending ? 'ascending' : 'descending');
    this.#costs = [...funcCosts.values()].filter(({func}) => !flags || flags[func.index])
        .sort((left, right) => (isReversed ? -1 : 1) * column.order(left, right) || right.total - left.total);
    this.#rows.clear();
    this.#body.replaceChildren();
    this.#addRows();
    byId('functions').scrollTop = 0;
  }

  #addRows() {
    for (const cost of this.#costs.slice(this.#rows.size, this.#rows.size + ROWS_AT_ONCE)) {
      const row = element('tr', cost.func === this.#selected ? {'aria-current': true} : {},
                          COLUMNS.map(({show}) => show?.(cost) ?? nameCell(cost.func, this.actions.select)));
      this.#rows.set(cost.func, row);
      this.#body.append(row);
    }
    const rest = this.#costs.length - this.#rows.size;
    showText('more', rest > 0 ? `Show more (${counted(rest, 'functions')} left)` : '');
  }
}

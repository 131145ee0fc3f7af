// A table of any size, of which only the part in sight exists.

import { make } from "./elements.js";

/** The height of a row, and the width of a grid's column, as in page.css. */
export const CELL = 22;

/**
 * The part of a sheet that is in sight.
 * @typedef {{left: number, right: number, width: number}} Sight Columns, and the pixels beside the rows' labels.
 */

/**
 * What a sheet shows.
 * @typedef {object} Chart
 * @property {string} name
 * @property {number} rows
 * @property {number} columns
 * @property {boolean} wide Each column takes room of its own. Otherwise they share the sheet's width.
 * @property {number} headHeight
 * @property {number} labelWidth
 * @property {(sight: Sight, chosen: number) => HTMLElement[]} head
 * @property {(row: number) => HTMLElement} label
 * @property {(row: number, sight: Sight, chosen: number) => HTMLElement[]} cells Each has its column in data-column.
 * @property {(row: number, column: number) => void} choose
 */

export class Sheet {
  /**
   * @param {Chart} chart
   * @param {number} row The chosen one.
   * @param {number} column
   */
  constructor(chart, row, column) {
    this.chart = chart;
    this.row = row;
    this.column = column;
    this.pane = make("div", "pane");
    const room = make("div", "", this.pane);
    // The spare cells let the last column's slanted name come into sight.
    room.style.width = chart.wide ? `${chart.labelWidth + (chart.columns + 6) * CELL}px` : "100%";
    room.style.height = `${chart.headHeight + (chart.rows + 1) * CELL}px`;
    this.element = make("div", "sheet", room);
    this.element.tabIndex = 0;
    this.element.role = "grid";
    this.element.ariaLabel = `${chart.name}; the arrow keys choose a result`;
    this.element.ariaRowCount = String(chart.rows);
    this.element.addEventListener("scroll", () => this.draw());
    this.element.addEventListener("keydown", (event) => this.press(event));
    this.element.addEventListener("click", (event) => this.click(event));
    this.sizes = new ResizeObserver(() => this.draw());
  }

  /** @param {HTMLElement} parent */
  showIn(parent) {
    parent.replaceChildren(this.element);
    this.sizes.observe(this.element);
    this.choose(this.row, this.column);
  }

  /** @returns {{rows: number, columns: number}} How many fit whole. */
  fit() {
    return {
      rows: Math.max(1, Math.floor((this.element.clientHeight - this.chart.headHeight) / CELL)),
      columns: Math.max(1, Math.floor((this.element.clientWidth - this.chart.labelWidth) / CELL)),
    };
  }

  draw() {
    const { chart, element } = this;
    if (!element.isConnected) {
      this.sizes.disconnect();
      return;
    }
    const fit = this.fit();
    const [top, left] = [Math.round(element.scrollTop / CELL), Math.round(element.scrollLeft / CELL)];
    const right = chart.wide ? Math.min(chart.columns, left + fit.columns + 1) : chart.columns;
    const sight = { left, right, width: element.clientWidth - chart.labelWidth };
    const head = make("div", "head", ...chart.head(sight, this.column));
    head.style.height = `${chart.headHeight}px`;
    const rows = [head];
    for (let row = top; row < Math.min(chart.rows, top + fit.rows + 1); row++) {
      const cells = make("div", "cells", ...chart.cells(row, sight, row === this.row ? this.column : -1));
      const line = make("div", row === this.row ? "row chosen" : "row", chart.label(row), cells);
      line.role = "row";
      line.ariaRowIndex = String(row + 1);
      line.dataset.row = String(row);
      rows.push(line);
    }
    this.pane.style.setProperty("--label", `${chart.labelWidth}px`);
    this.pane.style.width = `${element.clientWidth}px`;
    this.pane.style.maxHeight = `${element.clientHeight}px`;
    this.pane.replaceChildren(...rows);
  }

  /**
   * Chooses the nearest cell that there is, and brings it into sight.
   * @param {number} row
   * @param {number} column
   */
  choose(row, column) {
    const { chart, element } = this;
    this.row = Math.max(0, Math.min(row, chart.rows - 1));
    this.column = Math.max(0, Math.min(column, chart.columns - 1));
    /** @type {(offset: number, place: number, fit: number) => number} */
    const reveal = (offset, place, fit) => Math.max((place - fit + 1) * CELL, Math.min(offset, place * CELL));
    element.scrollTop = reveal(element.scrollTop, this.row, this.fit().rows);
    element.scrollLeft = reveal(element.scrollLeft, this.column, Math.max(1, this.fit().columns - 5));
    this.draw();
    chart.choose(this.row, this.column);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const page = this.fit().rows;
    const far = Number.MAX_SAFE_INTEGER;
    /** @type {Record<string, [number, number] | undefined>} */
    const moves = {
      ArrowUp: [-1, 0],
      ArrowDown: [1, 0],
      ArrowLeft: [0, -1],
      ArrowRight: [0, 1],
      PageUp: [-page, 0],
      PageDown: [page, 0],
      Home: event.ctrlKey ? [-far, 0] : [0, -far],
      End: event.ctrlKey ? [far, 0] : [0, far],
    };
    const move = moves[event.key];
    if (move && !event.altKey && !event.metaKey) {
      event.preventDefault();
      this.choose(this.row + move[0], this.column + move[1]);
    }
  }

  /** @param {MouseEvent} event */
  click({ target }) {
    const line = target instanceof HTMLElement && target.closest(".row");
    if (line instanceof HTMLElement && target instanceof HTMLElement) {
      this.choose(Number(line.dataset.row), Number(target.dataset.column ?? this.column));
    }
  }
}

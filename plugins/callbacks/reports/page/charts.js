// The three charts: hosts against tasks, and the timelines by task and by host.

import { STATUSES, worst } from "./data.js";
import { duration, make, mark } from "./elements.js";
import { CELL } from "./sheet.js";

/** @import { Column, Host, Run, Step } from "./data.js" */
/** @import { Chart } from "./sheet.js" */
/** @typedef {(host: Host, column: Column) => void} Choose */

/**
 * @param {string} name
 * @param {number} status
 * @returns {HTMLElement}
 */
function rowLabel(name, status) {
  const label = make("div", "label", make("i", `dot ${STATUSES[status]}`), name);
  label.role = "rowheader";
  label.title = name;
  return label;
}

/**
 * @param {string[]} names
 * @returns {number} The pixels for labels with these names.
 */
function widthFor(names) {
  const longest = names.reduce((most, name) => Math.max(most, name.length), 6);
  return Math.round(Math.min(40 + longest * 8, 340, window.innerWidth * 0.35));
}

/**
 * Makes an element the cell of a step.
 * @param {HTMLElement} element
 * @param {Step} step
 * @param {number} column
 * @param {number} chosen
 * @returns {HTMLElement}
 */
function asCell(element, step, column, chosen) {
  element.role = "gridcell";
  element.title = `${step.host.name}\n${step.column.task.name}\n${STATUSES[step.status]}, ${duration(step.took)}`;
  element.dataset.column = String(column);
  element.classList.toggle("chosen", column === chosen);
  return element;
}

/**
 * @param {Run} run
 * @param {Choose} choose
 * @returns {Chart}
 */
export function gridChart({ hosts, columns }, choose) {
  return {
    name: "Hosts against tasks",
    rows: hosts.length,
    columns: columns.length,
    wide: true,
    headHeight: 150,
    labelWidth: widthFor(hosts.map((host) => host.name)),
    head: ({ left, right }, chosen) =>
      columns.slice(left, right).map(({ task }, i) => {
        const name = make("span", left + i === chosen ? "slanted chosen" : "slanted", task.name);
        name.title = `${task.play}\n${task.name}`;
        name.style.left = `${(i + 0.5) * CELL}px`;
        return name;
      }),
    label: (row) => rowLabel(hosts[row].name, hosts[row].outcome),
    cells: (row, { left, right }, chosen) =>
      columns.slice(left, right).map((column, i) => {
        const step = hosts[row].steps.get(column);
        if (step) return asCell(mark(step.status), step, left + i, chosen);
        const gap = make("i", left + i === chosen ? "mark chosen" : "mark");
        gap.dataset.column = String(left + i);
        return gap;
      }),
    choose: (row, column) => choose(hosts[row], columns[column]),
  };
}

/** The pixels to the right of a timeline, for the text behind its last bar. */
const MARGIN = 80;

/**
 * @param {number} end The time at the axis's end.
 * @param {number} width
 * @returns {HTMLElement[]}
 */
function axis(end, width) {
  const least = Math.max(1, (end * 90) / Math.max(1, width - MARGIN));
  const spans = [1, 2, 5, 10, 20, 50, 100, 200, 500];
  const seconds = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600];
  const span = [...spans, ...seconds.map((n) => n * 1000)].find((n) => n >= least) ?? Math.ceil(least / 36e5) * 36e5;
  return Array.from({ length: Math.floor(end / span) + 1 }, (_, i) => {
    const tick = make("span", "tick", i ? duration(i * span) : "0");
    tick.style.left = `${((i * span) / end) * (width - MARGIN)}px`;
    return tick;
  });
}

/**
 * Returns a bar for each step, but only the worst of those that would take the same pixels.
 * @param {(Step | undefined)[]} steps By column.
 * @param {number} scale Pixels for each millisecond.
 * @param {number} chosen
 * @returns {HTMLElement[]}
 */
function bars(steps, scale, chosen) {
  /** @type {Map<string, {step: Step, column: number}>} */
  const places = new Map();
  steps.forEach((step, column) => {
    if (!step) return;
    const place =
      column === chosen ? "" : `${Math.round((step.start * scale) / 3)} ${Math.round((step.took * scale) / 3)}`;
    if (step.status > (places.get(place)?.step.status ?? -1)) places.set(place, { step, column });
  });
  return [...places.values()].map(({ step, column }) => {
    const bar = asCell(make("i", `bar ${STATUSES[step.status]}`), step, column, chosen);
    bar.style.left = `${step.start * scale}px`;
    bar.style.width = `${Math.max(3, step.took * scale)}px`;
    bar.style.zIndex = String(column === chosen ? STATUSES.length : step.status);
    return bar;
  });
}

/**
 * @param {Step[]} steps
 * @returns {number}
 */
function endOf(steps) {
  return steps.reduce((end, step) => Math.max(end, step.start + step.took), 1);
}

/**
 * @param {Run} run
 * @param {Choose} choose
 * @returns {Chart}
 */
export function hostTimeline({ hosts, columns, steps }, choose) {
  const end = endOf(steps);
  return {
    name: "Timeline by host",
    rows: hosts.length,
    columns: columns.length,
    wide: false,
    headHeight: 30,
    labelWidth: widthFor(hosts.map((host) => host.name)),
    head: ({ width }) => axis(end, width),
    label: (row) => rowLabel(hosts[row].name, hosts[row].outcome),
    cells: (row, { width }, chosen) => {
      const own = columns.map((column) => hosts[row].steps.get(column));
      return bars(own, (width - MARGIN) / end, chosen);
    },
    choose: (row, column) => choose(hosts[row], columns[column]),
  };
}

/**
 * A task's row has the bars of all its hosts, and then the time that the slowest took.
 * @param {Run} run
 * @param {Choose} choose
 * @returns {Chart}
 */
export function taskTimeline({ hosts, columns, steps }, choose) {
  const end = endOf(steps);
  const byColumn = Map.groupBy(steps, (step) => step.column);
  return {
    name: "Timeline by task",
    rows: columns.length,
    columns: hosts.length,
    wide: false,
    headHeight: 30,
    labelWidth: widthFor(columns.map(({ task }) => task.name)),
    head: ({ width }) => axis(end, width),
    label: (row) => rowLabel(columns[row].task.name, worst(byColumn.get(columns[row]) ?? []).status),
    cells: (row, { width }, chosen) => {
      const [scale, own] = [(width - MARGIN) / end, byColumn.get(columns[row]) ?? []];
      const time = make("span", "time", duration(own.reduce((most, step) => Math.max(most, step.took), 0)));
      time.style.left = `${endOf(own) * scale + 8}px`;
      const byHost = new Map(own.map((step) => [step.host, step]));
      const inOrder = hosts.map((host) => byHost.get(host));
      return [...bars(inOrder, scale, chosen), time];
    },
    choose: (row, column) => choose(hosts[column], columns[row]),
  };
}

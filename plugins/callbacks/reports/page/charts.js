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
/** The milliseconds that may lie between an axis's ticks, before whole hours do. */
const TICKS = [1, 5, 10, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 3e4, 6e4, 12e4, 3e5, 6e5, 18e5];
const HOUR = 36e5;

/** @typedef {{begin: number, end: number}} Period */

/**
 * @param {Step[]} steps
 * @returns {Period} From the first start to the last end, and never empty.
 */
function periodOf(steps) {
  const begin = steps.reduce((begin, step) => Math.min(begin, step.start), Number.POSITIVE_INFINITY);
  return { begin, end: steps.reduce((end, step) => Math.max(end, step.start + step.took), begin + 1) };
}

/**
 * @param {Period} period
 * @param {number} width
 * @returns {(time: number) => number} Where a time lies on a timeline of that width.
 */
function scaleOf({ begin, end }, width) {
  return (time) => ((time - begin) / (end - begin)) * Math.max(1, width - MARGIN);
}

/**
 * @param {Period} period
 * @param {number} width
 * @returns {HTMLElement[]}
 */
function axis(period, width) {
  const least = ((period.end - period.begin) * 90) / Math.max(1, width - MARGIN);
  const span = TICKS.find((n) => n >= least) ?? Math.ceil(least / HOUR) * HOUR;
  const ticks = [];
  for (let time = Math.ceil(period.begin / span) * span; time <= period.end; time += span) {
    const tick = make("span", "tick", span < 1000 ? `${time / 1000} s` : duration(time));
    tick.style.left = `${scaleOf(period, width)(time)}px`;
    ticks.push(tick);
  }
  return ticks;
}

/**
 * Returns a bar for each step, but only the worst of those that would take the same pixels.
 * @param {(Step | undefined)[]} steps By column.
 * @param {(time: number) => number} scale
 * @param {number} chosen
 * @returns {HTMLElement[]}
 */
function bars(steps, scale, chosen) {
  /** @type {Map<string, {step: Step, column: number}>} */
  const places = new Map();
  steps.forEach((step, column) => {
    if (!step) return;
    const place =
      column === chosen ? "" : `${Math.round(scale(step.start) / 3)} ${Math.round(scale(step.start + step.took) / 3)}`;
    if (step.status > (places.get(place)?.step.status ?? -1)) places.set(place, { step, column });
  });
  return [...places.values()].map(({ step, column }) => {
    const bar = asCell(make("i", `bar ${STATUSES[step.status]}`), step, column, chosen);
    bar.style.left = `${scale(step.start)}px`;
    bar.style.width = `${Math.max(3, scale(step.start + step.took) - scale(step.start))}px`;
    bar.style.zIndex = String(column === chosen ? STATUSES.length : step.status);
    return bar;
  });
}

/**
 * @param {Run} run
 * @param {Choose} choose
 * @returns {Chart}
 */
export function hostTimeline({ hosts, columns, steps }, choose) {
  const period = periodOf(steps);
  return {
    name: "Timeline by host",
    rows: hosts.length,
    columns: columns.length,
    wide: false,
    headHeight: 30,
    labelWidth: widthFor(hosts.map((host) => host.name)),
    head: ({ width }) => axis(period, width),
    label: (row) => rowLabel(hosts[row].name, hosts[row].outcome),
    cells: (row, { width }, chosen) => {
      const own = columns.map((column) => hosts[row].steps.get(column));
      return bars(own, scaleOf(period, width), chosen);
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
  const period = periodOf(steps);
  const byColumn = Map.groupBy(steps, (step) => step.column);
  return {
    name: "Timeline by task",
    rows: columns.length,
    columns: hosts.length,
    wide: false,
    headHeight: 30,
    labelWidth: widthFor(columns.map(({ task }) => task.name)),
    head: ({ width }) => axis(period, width),
    label: (row) => rowLabel(columns[row].task.name, worst(byColumn.get(columns[row]) ?? []).status),
    cells: (row, { width }, chosen) => {
      const [scale, own] = [scaleOf(period, width), byColumn.get(columns[row]) ?? []];
      const time = make("span", "time", duration(own.reduce((most, step) => Math.max(most, step.took), 0)));
      time.style.left = `${scale(periodOf(own).end) + 8}px`;
      const byHost = new Map(own.map((step) => [step.host, step]));
      const inOrder = hosts.map((host) => byHost.get(host));
      return [...bars(inOrder, scale, chosen), time];
    },
    choose: (row, column) => choose(hosts[column], columns[row]),
  };
}

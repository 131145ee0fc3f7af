// The run, as the page knows it.

/**
 * What the callback wrote. Times are milliseconds.
 * @typedef {object} Data
 * @property {string} title
 * @property {boolean} check
 * @property {number} began
 * @property {number} took
 * @property {string} stopped What stopped the run, if anything did.
 * @property {number} leftOut How many steps and notes there was no room for.
 * @property {string[]} hosts
 * @property {Task[]} tasks
 * @property {Note[]} notes
 * @property {string[]} complaints The engine's warnings and errors.
 * @property {number[]} steps For each: host, task, status, start, time taken, a count, and so many notes.
 * @property {number[]} batches How many steps came before each batch.
 * @property {import("./plan.js").Plan} [plan] Only a plan has one.
 * @property {number[][]} [recap] A host and its totals, in the order of TOTALS. A run that was cut short has none.
 */

/** @typedef {{name: string, action: string, path: string, handler: boolean, play: string, playId: number}} Task */
/**
 * What there is to read about a result or a loop item.
 * @typedef {object} Note
 * @property {boolean} failed
 * @property {[string, string][]} values
 * @property {string} message
 * @property {string} diff
 * @property {string} [item]
 * @property {string} [delegate]
 */
/** @typedef {{task: Task, place: number, steps: Step[]}} Column One turn of a task, on all hosts. */
/** @typedef {{name: string, outcome: number, totals: string, steps: Map<Column, Step>}} Host */
/** @typedef {{host: Host, column: Column, status: number, start: number, took: number, notes: Note[]}} Step */
/** @typedef {{hosts: Host[], columns: Column[], steps: Step[]}} Run */

/** The statuses by their numbers, from the least to the most worrying. */
export const STATUSES = ["skipped", "ok", "changed", "ignored", "unreachable", "failed"];
const TOTALS = ["ok", "changed", "unreachable", "failed", "skipped", "rescued", "ignored"];
export const [SKIPPED, OK, CHANGED, IGNORED, UNREACHABLE, FAILED] = STATUSES.keys();

/**
 * Hosts that failed come first, and otherwise they are sorted by name.
 * @param {Data} data
 * @returns {Run}
 */
export function readRun(data) {
  /** @type {Host[]} */
  const hosts = data.hosts.map((name) => ({ name, outcome: SKIPPED, totals: "", steps: new Map() }));
  const { columns, steps } = readSteps(data, hosts);
  for (const { host, status } of steps) {
    host.outcome = Math.max(host.outcome, status === IGNORED || status === SKIPPED ? OK : status);
  }
  // Only the recap knows which failures were rescued.
  for (const [place, ...totals] of data.recap ?? []) {
    const [, changed, unreachable, failed] = totals;
    hosts[place].outcome = Math.max(OK, changed && CHANGED, unreachable && UNREACHABLE, failed && FAILED);
    hosts[place].totals = TOTALS.map((name, i) => `${name}=${totals[i]}`).join(" ");
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  hosts.sort((a, b) => Math.max(b.outcome, IGNORED) - Math.max(a.outcome, IGNORED) || compare(a.name, b.name));
  return { hosts, columns, steps };
}

/**
 * A task that a host runs again gets another column. One that only a later batch runs goes where that batch had come to.
 * @param {Data} data
 * @param {Host[]} hosts
 * @returns {{columns: Column[], steps: Step[]}}
 */
function readSteps(data, hosts) {
  /** @type {Column[]} */
  const columns = [];
  /** @type {Step[]} */
  const steps = [];
  /** @type {Column[][]} */
  const turns = data.tasks.map(() => []);
  const batches = new Set(data.batches);
  let reached = -1;
  for (let at = 0; at < data.steps.length; ) {
    const [hostPlace, taskPlace, status, start, took, count] = data.steps.slice(at, at + 6);
    const notes = data.steps.slice(at + 6, at + 6 + count).map((place) => data.notes[place]);
    const [host, task] = [hosts[hostPlace], data.tasks[taskPlace]];
    at += 6 + count;
    if (batches.has(steps.length)) {
      reached = columns.findLastIndex((column) => column.task.playId < task.playId);
    }
    let column = turns[taskPlace].find((turn) => !host.steps.has(turn));
    if (!column) {
      column = { task, place: 0, steps: [] };
      turns[taskPlace].push(column);
      columns.splice(reached + 1, 0, column);
      for (let place = reached + 1; place < columns.length; place++) columns[place].place = place;
    }
    reached = Math.max(reached, column.place);
    const step = { host, column, status, start, took, notes };
    host.steps.set(column, step);
    column.steps.push(step);
    steps.push(step);
  }
  return { columns, steps };
}

/**
 * @param {string} words Any of which a text must have. Without any, all texts match.
 * @returns {(text: string) => boolean}
 */
function matcher(words) {
  const wanted = words
    .toLowerCase()
    .split(",")
    .map((word) => word.trim())
    .filter(Boolean);
  return (text) => wanted.length === 0 || wanted.some((word) => text.toLowerCase().includes(word));
}

/**
 * Returns the part of a run that the filters leave.
 * @param {Run} run
 * @param {string} hostWords
 * @param {string} taskWords
 * @param {string} statuses Their names, or nothing for all.
 * @returns {Run}
 */
export function filterRun(run, hostWords, taskWords, statuses) {
  const [hostMatches, taskMatches] = [matcher(hostWords), matcher(taskWords)];
  const hosts = new Set(run.hosts.filter((host) => hostMatches(host.name)));
  const columns = new Set(run.columns.filter(({ task }) => taskMatches(`${task.name}\n${task.action}`)));
  const wanted = STATUSES.map((name) => !statuses || statuses.split(" ").includes(name));
  const steps = run.steps.filter((step) => wanted[step.status] && hosts.has(step.host) && columns.has(step.column));
  const [busyHosts, busyColumns] = [new Set(steps.map((step) => step.host)), new Set(steps.map((step) => step.column))];
  return {
    hosts: [...hosts].filter((host) => busyHosts.has(host) || !(statuses || taskWords)),
    columns: [...columns].filter((column) => busyColumns.has(column)),
    steps,
  };
}

/**
 * @param {Step[]} steps At least one.
 * @returns {Step} The one with the worst status, and of those the slowest.
 */
export function worst(steps) {
  return steps.reduce((a, b) => ((b.status - a.status || b.took - a.took) > 0 ? b : a));
}

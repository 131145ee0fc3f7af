// What there is to read: one step's details, and the lists of failures and of diffs.

import { IGNORED, STATUSES } from "./data.js";
import { counted, duration, make, mark } from "./elements.js";

/** @import { Column, Host, Note, Step } from "./data.js" */
/** @typedef {{note: Note, steps: Step[]}} Group The steps of one task that have the same to say. */

/** @type {Record<string, string | undefined>} */
const DIFF_LINES = { "+": "added", "-": "removed", "@": "hunk" };
const FIRST_KEYS = ["msg", "stderr", "stdout"];

/**
 * @param {string} diff
 * @returns {HTMLElement}
 */
export function diffBlock(diff) {
  const block = make("pre", "diff");
  for (const line of diff.trimEnd().split("\n")) {
    block.append(
      make("span", /^(---|\+\+\+) (before|after)/.test(line) ? "hunk" : (DIFF_LINES[line[0]] ?? ""), `${line}\n`),
    );
  }
  return block;
}

/**
 * @param {Note} note
 * @returns {HTMLElement}
 */
function noteBlock(note) {
  const list = make("dl", "");
  /** @type {[string, string | undefined][]} */
  const fields = [
    ["item", note.item],
    ["delegated to", note.delegate],
    ...FIRST_KEYS.flatMap((first) => note.values.filter(([key]) => key === first)),
    ...note.values.filter(([key]) => !FIRST_KEYS.includes(key)),
    ["where", note.message || undefined],
  ];
  for (const [key, text] of fields) {
    if (text !== undefined) list.append(make("dt", "", key), make("dd", "", make("pre", "", text)));
  }
  return make("div", note.failed ? "note wrong" : "note", list, note.diff && diffBlock(note.diff));
}

/**
 * Shows some of many things, with a button for more.
 * @template T
 * @param {T[]} things
 * @param {number} atOnce
 * @param {(thing: T) => HTMLElement} render
 * @returns {HTMLElement[]}
 */
export function paged(things, atOnce, render) {
  const shown = things.slice(0, atOnce).map(render);
  if (things.length <= atOnce) return shown;
  const more = make("button", "more", `${(things.length - atOnce).toLocaleString("en")} more`);
  more.addEventListener("click", () => {
    const next = paged(things.slice(atOnce), atOnce * 2, render);
    more.replaceWith(...next);
    next[0].tabIndex = 0;
    next[0].focus();
  });
  return [...shown, more];
}

/**
 * @param {Host} host
 * @param {Column} column
 * @returns {HTMLElement[]}
 */
export function details(host, column) {
  const [{ task }, step] = [column, host.steps.get(column)];
  const outcome = step
    ? [mark(step.status), `${STATUSES[step.status]}, in ${duration(step.took)}, ${duration(step.start)} into the run`]
    : ["This host has no result for the task."];
  return [
    make("h2", "", host.name),
    make("h3", "", task.name),
    make("p", "outcome", ...outcome),
    ...paged(step?.notes ?? [], 20, noteBlock),
    make("p", "aside", `${task.action}, a ${task.handler ? "handler" : "task"} of the play “${task.play}”`),
    make("p", "aside", task.path),
    make("p", "aside", host.totals && `The host's totals: ${host.totals}`),
  ];
}

/**
 * @param {Step[]} steps
 * @param {(step: Step) => Note[]} notesOf
 * @param {(note: Note, step: Step) => string} textOf Notes of one task with the same text are one group.
 * @returns {Group[]}
 */
function group(steps, notesOf, textOf) {
  /** @type {Map<string, Group>} */
  const groups = new Map();
  for (const step of steps) {
    for (const note of notesOf(step)) {
      const key = `${step.column.place} ${textOf(note, step)}`;
      const found = groups.get(key) ?? { note, steps: [] };
      if (found.steps.at(-1) !== step) found.steps.push(step);
      groups.set(key, found);
    }
  }
  return [...groups.values()];
}

/**
 * @param {Step[]} steps
 * @returns {Group[]} With the ignored ones last.
 */
export function failures(steps) {
  /** @type {Note} */
  const leftOut = { failed: true, values: [], message: "", diff: "" };
  return group(
    steps.filter((step) => step.status >= IGNORED),
    ({ notes }) => (notes.some((note) => note.failed) ? notes.filter((note) => note.failed) : [leftOut]),
    (note, step) => JSON.stringify([step.status, note]),
  ).sort((a, b) => Number(a.steps[0].status === IGNORED) - Number(b.steps[0].status === IGNORED));
}

/**
 * @param {Step[]} steps
 * @returns {Group[]}
 */
export function diffs(steps) {
  return group(
    steps.filter((step) => step.notes.length > 0),
    ({ notes }) => notes.filter((note) => note.diff),
    (note) => note.diff,
  );
}

/**
 * @param {Group[]} groups
 * @param {boolean} onlyDiffs
 * @param {(host: Host, column: Column) => void} choose
 * @returns {HTMLElement[]}
 */
export function cards(groups, onlyDiffs, choose) {
  /** @param {Step} step */
  const hostButton = ({ host, column }) => {
    const button = make("button", "", host.name);
    button.addEventListener("click", () => choose(host, column));
    return button;
  };
  return paged(groups, 30, ({ note, steps }) => {
    const { status, column } = steps[0];
    const tally = make("small", "", `${STATUSES[status]} on ${counted(steps.length, "host")}`);
    return make(
      "article",
      "",
      make("h2", "", mark(status), column.task.name, tally),
      make("p", "hosts", ...paged(steps, 8, hostButton)),
      onlyDiffs ? diffBlock(note.diff) : noteBlock(note),
    );
  });
}

/**
 * @param {string[]} texts The engine's warnings and errors.
 * @returns {HTMLElement[]}
 */
export function complaints(texts) {
  const lines = paged(texts, 20, (text) => make("pre", "", text));
  return texts.length ? [make("article", "", make("h2", "", "Warnings and errors of the run"), ...lines)] : [];
}

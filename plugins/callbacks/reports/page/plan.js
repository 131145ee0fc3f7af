// The view of a plan: each file's net change, and then the other lists.

import { counted, make } from "./elements.js";
import { diffBlock, paged } from "./notes.js";

/** @typedef {{path: string, action: string, hosts: string[], details: string[], diff?: string}} PlannedFile */
/** @typedef {{task: string, place: string, detail?: string, hosts: string[]}} PlannedStep */
/** @typedef {"packages" | "services" | "accounts" | "other" | "handlers" | "ran" | "not_predicted" | "failures"} List */
/** @typedef {{summary: string, files: PlannedFile[]} & Record<List, PlannedStep[]>} Plan */

/** @type {[List, string][]} */
const PLAN_LISTS = [
  ["packages", "Packages"],
  ["services", "Services"],
  ["accounts", "Users and groups"],
  ["other", "Other changes"],
  ["handlers", "Handlers"],
  ["ran", "Commands that the plan ran"],
  ["not_predicted", "Not predicted"],
  ["failures", "Failures"],
];

/**
 * @param {string[]} hosts
 * @returns {HTMLElement}
 */
function hostList(hosts) {
  return make("p", "hosts", ...paged(hosts, 8, (host) => make("code", "", `${host} `)));
}

/**
 * @param {PlannedFile} file
 * @returns {HTMLElement}
 */
function fileCard(file) {
  return make(
    "article",
    "",
    make("h2", "", file.path, make("small", "", `${file.action} on ${counted(file.hosts.length, "host")}`)),
    hostList(file.hosts),
    make("p", "aside", file.details.join(", ")),
    file.diff ? diffBlock(file.diff) : "",
  );
}

/**
 * @param {PlannedStep} step
 * @returns {HTMLElement}
 */
function stepBlock(step) {
  const text = step.detail ? `${step.task}: ${step.detail}` : step.task;
  return make("div", "note", make("pre", "", text), make("p", "aside", step.place), hostList(step.hosts));
}

/**
 * @param {Plan} plan
 * @param {string} hostText Only what concerns a host with this in its name is shown.
 * @param {string} taskText The same for a file's path or a task's name.
 * @returns {HTMLElement[]}
 */
export function planCards(plan, hostText, taskText) {
  /** @type {(text: string, part: string) => boolean} */
  const has = (text, part) => text.toLowerCase().includes(part.trim().toLowerCase());
  /** @type {(hosts: string[], title: string) => boolean} */
  const wanted = (hosts, title) => has(title, taskText) && hosts.some((host) => has(host, hostText));
  const files = plan.files.filter((file) => wanted(file.hosts, file.path));
  const lists = PLAN_LISTS.flatMap(([key, title]) => {
    const steps = plan[key].filter((step) => wanted(step.hosts, step.task));
    return steps.length ? [make("article", "", make("h2", "", title), ...paged(steps, 30, stepBlock))] : [];
  });
  return [make("article", "", make("h2", "", plan.summary)), ...paged(files, 30, fileCard), ...lists];
}

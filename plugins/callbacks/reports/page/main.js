// Puts the page together, and keeps it in step with its controls.

import { gridChart, hostTimeline, taskTimeline } from "./charts.js";
import { filterRun, IGNORED, readRun, SKIPPED, STATUSES, worst } from "./data.js";
import { byId, counted, duration, make, mark } from "./elements.js";
import { cards, complaints, details, diffs, failures } from "./notes.js";
import { planCards } from "./plan.js";
import { Sheet } from "./sheet.js";

/** @import { Column, Data, Host, Run } from "./data.js" */

/** @type {Data} */
const data = JSON.parse(byId("data", HTMLScriptElement).text);
const whole = readRun(data);
const controls = byId("controls", HTMLFormElement);
const hostFilter = byId("host-filter", HTMLInputElement);
const view = byId("view", HTMLElement);
/** @type {{host: Host, column: Column} | undefined} */
let choice;

/**
 * @param {string} id
 * @param {(Node | string)[]} children
 */
function fill(id, ...children) {
  byId(id, HTMLElement).replaceChildren(...children);
}

/**
 * @param {Host} host
 * @param {Column} column
 */
function choose(host, column) {
  choice = { host, column };
  fill("details", ...details(host, column));
}

function showSummary() {
  document.title = `${data.title} - Playwarden`;
  const mode = data.plan ? "plan" : data.check ? "check mode" : "";
  fill("title", data.title, mode && make("small", "", mode));
  if (data.plan) byId("plan-view", HTMLInputElement).checked = true;
  else byId("plan-choice", HTMLElement).remove();
  const began = new Date(data.began).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
  const sizes = [counted(whole.hosts.length, "host"), counted(whole.columns.length, "task")];
  fill("about", [began, duration(data.took), ...sizes].join(" · "));
  const totals = STATUSES.map((name, status) => {
    const count = whole.hosts.filter((host) => host.outcome === status).length;
    const label = status === SKIPPED ? "not started" : name;
    return count ? make("li", name, make("b", "", count.toLocaleString("en")), label) : "";
  });
  fill("totals", ...totals.reverse());
  fill("legend", ...STATUSES.map((name, status) => make("li", "", mark(status), name)));
  const caveats = [
    data.stopped && `The run was cut short: ${data.stopped}`,
    data.leftOut ? `The run is too large for one page, so ${counted(data.leftOut, "result")} are missing or bare.` : "",
  ].filter(Boolean);
  fill("caveat", caveats.join("\n"));
  byId("caveat", HTMLElement).hidden = caveats.length === 0;
}

/**
 * @param {Run} run
 * @param {string} name
 */
function showChart(run, name) {
  const kept = choice && run.hosts.includes(choice.host) && run.columns.includes(choice.column);
  const own = run.steps.filter((step) => step.host === run.hosts[0]);
  const first = worst(own.length ? own : run.steps);
  const start =
    kept && choice ? choice : first.status > IGNORED ? first : { host: run.hosts[0], column: run.columns[0] };
  const [row, column] = [run.hosts.indexOf(start.host), run.columns.indexOf(start.column)];
  const sheet =
    name === "tasks"
      ? new Sheet(taskTimeline(run, choose), column, row)
      : new Sheet((name === "hosts" ? hostTimeline : gridChart)(run, choose), row, column);
  sheet.showIn(view);
}

function show() {
  const [taskFilter, statusFilter] = [byId("task-filter", HTMLInputElement), byId("status-filter", HTMLSelectElement)];
  const run = filterRun(whole, hostFilter.value, taskFilter.value, statusFilter.value);
  const [failed, changed] = [failures(run.steps), diffs(run.steps)];
  const name = String(new FormData(controls).get("view"));
  fill("failure-count", String(failed.length));
  fill("diff-count", String(changed.length));
  fill(
    "shown",
    `${run.hosts.length.toLocaleString("en")} of ${counted(whole.hosts.length, "host")}, ${run.columns.length.toLocaleString("en")} of ${counted(whole.columns.length, "task")}`,
  );
  /** @type {(items: HTMLElement[], otherwise: string) => void} */
  const list = (items, otherwise) =>
    view.replaceChildren(make("div", "list", ...(items.length ? items : [make("p", "empty", otherwise)])));
  if (name === "plan" && data.plan) {
    list(planCards(data.plan, hostFilter.value, taskFilter.value), "");
  } else if (name === "failures") {
    list([...cards(failed, false, choose), ...complaints(data.complaints)], "No failures.");
  } else if (name === "diffs") {
    list(cards(changed, true, choose), "No diffs. A run has them only with --diff.");
  } else if (run.steps.length === 0) {
    list([], whole.steps.length ? "Nothing matches the filters." : "No task ran.");
    fill("details");
  } else {
    showChart(run, name);
  }
}

controls.addEventListener("input", show);
controls.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !(event.target instanceof HTMLInputElement && event.target.type === "search")) {
    event.preventDefault();
    hostFilter.focus();
  }
});
showSummary();
show();

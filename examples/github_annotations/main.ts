// The callback github_annotations prints each failure as a workflow command, so that GitHub Actions shows it at the
// task's line.

import { option, print, registerCallback } from "./playwarden/callback";
import { Json } from "./playwarden/json";

export { playwarden_callback_v1 } from "./playwarden/callback";

/** Keeps a text on its line, so that nothing from a target can start another command. */
function escapeData(text: string): string {
  return text.replaceAll("%", "%25").replaceAll("\r", "%0D").replaceAll("\n", "%0A");
}

function escapeProperty(text: string): string {
  return escapeData(text).replaceAll(":", "%3A").replaceAll(",", "%2C");
}

/** Turns FILE:LINE into properties, with the file relative to the repository. */
function place(path: string): string {
  const colon = path.lastIndexOf(":");
  if (colon < 0) return "";
  const root = `${option("workspace").str}/`;
  const file = path.substring(root !== "/" && path.startsWith(root) ? root.length : 0, colon);
  return `file=${escapeProperty(file)},line=${path.substring(colon + 1)},`;
}

function handle(event: Json): void {
  const status = event.get("status").str;
  if (status !== "failed" && status !== "unreachable") return;
  const task = event.get("task");
  const level = event.get("ignored").bool ? "warning" : "error";
  const title = escapeProperty(`${event.get("host").str}: ${task.get("name").str}`);
  const msg = event.get("result").get("msg").str;
  print(`::${level} ${place(task.get("path").str)}title=${title}::${escapeData(msg === "" ? status : msg)}\n`);
}

registerCallback("github_annotations", handle);

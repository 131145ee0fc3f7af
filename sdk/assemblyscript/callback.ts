// Callbacks, which are told what happens in a run, and print or record it:
//
//   import { print, registerCallback } from "./playwarden/callback";
//   import { Json } from "./playwarden/json";
//   export { playwarden_callback_v1 } from "./playwarden/callback";
//
//   registerCallback("failures", (event: Json): void => {
//     if (event.get("status").str === "failed") print(`${event.get("host").str} failed\n`);
//   });
//
// A callback is told run_start, and then each event that the manifest lists. If task_start is among them, each event
// with a task_id has its task too. Its global variables last for the run. Throwing ends its part in the run, with a warning.

import { input, Problem, problemOf, request } from "./engine";
import { print as enginePrint } from "./imports";
import { Json } from "./json";

const callbacks = new Map<string, (event: Json) => void>();
/** Those of the current play, by id. */
const tasks = new Map<i64, Json>();
let run = new Json();

/** Makes a function the callback with that name in the manifest. Call it at the top level. */
export function registerCallback(name: string, handle: (event: Json) => void): void {
  callbacks.set(name, handle);
}

/** Returns one of the manifest's options. */
export function option(name: string): Json {
  return run.get("options").get(name);
}

/** Writes to the run's standard output. */
export function print(text: string): void {
  write(1, text);
}

/** Writes to the run's standard error. */
export function printError(text: string): void {
  write(2, text);
}

function write(stream: i32, text: string): void {
  const bytes = String.UTF8.encode(text);
  enginePrint(stream, changetype<usize>(bytes), bytes.byteLength);
}

/**
 * Writes the file that a writable option names, or with a name that file under it. It takes the capability controller,
 * and returns null unless it failed. A mode other than 0o600 may have the bits of 0o664.
 */
export function save(
  optionName: string,
  name: string,
  data: ArrayBuffer,
  append: bool = false,
  mode: i32 = 0,
): Problem | null {
  const keys = new Json().set("option", optionName).set("name", name).set("data", data).set("append", append);
  return problemOf(request([new Json().set("save", keys.set("mode", mode))])[0]);
}

/**
 * Has the engine make an HTTP request in the background, and warn the user if that fails. The headers are an object of
 * strings. It takes the capability network, and returns null, or too_large if too many requests are waiting.
 */
export function send(method: string, url: string, headers: Json, body: ArrayBuffer): Problem | null {
  const lines: Json[] = [];
  for (let i = 0; i < headers.keys.length; i++) {
    lines.push(new Json().set("name", headers.keys[i]).set("value", headers.items[i]));
  }
  const keys = new Json().set("method", method).set("url", url).set("headers", lines).set("data", body);
  return problemOf(request([new Json().set("http", keys)])[0]);
}

function receive(event: Json): void {
  const type = event.get("type").str;
  const id = event.get("task_id").int;
  if (type === "run_start") run = event.get("run");
  if (type === "play_start") tasks.clear();
  if (type === "task_start") tasks.set(id, event.get("task"));
  if (tasks.has(id)) event.set("task", tasks.get(id));
  const name = run.get("plugin").str;
  if (!callbacks.has(name))
    throw new Error(`the manifest names the callback ${name}, but the code does not register it`);
  callbacks.get(name)(event);
}

/** The entry, which main.ts must export. */
export function playwarden_callback_v1(length: i32): void {
  const lines = String.UTF8.decode(input(length)).split("\n");
  for (let i = 0; i < lines.length; i++) {
    if (lines[i] !== "") receive(Json.parse(lines[i]));
  }
}

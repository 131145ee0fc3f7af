// Callbacks, which are told what happens in a run, and print or record it:
//
//   registerCallback("failures", (event, callback) => {
//     if (event.status === "failed") callback.print(`${event.host} failed\n`);
//   });
//
// A callback is told run_start, and then each event that the manifest lists. Its variables last for the run. Throwing
// ends its part in the run, with a warning.

import { glue, receive } from "./glue";
import { type HttpRequest, request } from "./http";
import { decode } from "./parse";
import { type Awaitable, settle } from "./promises";
import { find, guardIntegers, type Name, type Options, register } from "./registry";
import { perform } from "./request";
import { type Data, toBytes } from "./text";
import type { Dict } from "./values";

export interface Task {
  name?: string;
  action?: string;
  module?: string;
  role?: string;
  path?: string;
  handler?: boolean;
  check?: boolean;
  no_log?: boolean;
  tags?: string[];
}

interface Run {
  plugin: string;
  options?: Dict;
  id?: string;
  verbosity?: number;
  check?: boolean;
  diff?: boolean;
  color?: boolean;
  columns?: number;
  zone?: number;
  tags?: string[];
  skip_tags?: string[];
  limit?: string;
}

type Counts = Partial<Record<"ok" | "changed" | "unreachable" | "failed" | "skipped" | "rescued" | "ignored", number>>;

/** docs/abi.md says which type has which keys. One that is false, zero or empty may be absent. */
export interface CallbackEvent {
  type: string;
  /** Microseconds since 1970. */
  time: number;
  run?: Run;
  play?: { id: number; name?: string; pattern?: string; path?: string; check?: boolean; lockstep?: boolean };
  task_id?: number;
  /** If the manifest lists task_start, each event with a task_id has its task too. */
  task?: Task;
  host?: string;
  delegate?: string;
  hosts?: string[];
  path?: string;
  label?: string;
  status?: "ok" | "changed" | "skipped" | "failed" | "unreachable";
  result?: Dict;
  ignored?: boolean;
  looped?: boolean;
  show?: boolean;
  diff?: string;
  left?: number;
  message?: string;
  stream?: 1 | 2;
  recap?: { hosts?: ({ host: string } & Counts)[]; never_started?: string[]; custom?: Dict; artifacts?: Dict };
}

/** A callback's part in one run. */
export class Callback<Settings = Dict> {
  /** The manifest's options. */
  readonly options: Settings;

  /** run is what came with run_start. */
  constructor(readonly run: Run) {
    this.options = guardIntegers("callback", run.plugin, run.options ?? {}) as Settings;
  }

  /** Writes to the run's standard output. */
  print(text: Data): void {
    glue.print(toBytes(text), 1);
  }

  /** Writes to the run's standard error. */
  printError(text: Data): void {
    glue.print(toBytes(text), 2);
  }

  /**
   * Writes the file that a writable option names, or with a name that file under it. It takes the capability
   * controller, and throws a Problem if it fails. A mode other than 0o600 may have the bits of 0o664.
   */
  save(
    option: keyof Settings & string,
    data: Data,
    keys: { name?: string; append?: boolean; mode?: number; pickup?: boolean } = {},
  ): void {
    perform("save", { ...keys, option, data: toBytes(data) });
  }

  /**
   * Has the engine make an HTTP request in the background, and warn the user if that fails. It takes the capability
   * network, and throws a Problem with the code "too_large" if too many requests are waiting.
   */
  send(
    keys: Pick<HttpRequest, "url" | "method" | "headers" | "data" | "user" | "password" | "basic" | "timeout_ms">,
  ): void {
    request(keys);
  }
}

type Handler<Settings> = (event: CallbackEvent, callback: Callback<Settings>) => Awaitable<void>;

/** Makes a function the callback with that name in the manifest. */
export function registerCallback<N extends Name<"callback">>(name: N, handle: Handler<Options<"callback", N>>): void {
  register("callback", name, handle);
}

/** Those of the current play, by id. */
const tasks = new Map<number | undefined, Task | undefined>();
let callback: Callback;

function dispatch(event: CallbackEvent): void {
  if (event.run) callback = new Callback(event.run);
  if (event.type === "play_start") tasks.clear();
  if (event.type === "task_start") tasks.set(event.task_id, event.task);
  if (tasks.has(event.task_id)) event.task = tasks.get(event.task_id);
  settle(() => find<Handler<Dict>>("callback", callback.run.plugin)(event, callback));
}

export function serveCallback(length: number): void {
  const lines = receive(length);
  for (let start = 0; start < length; ) {
    const lineEnd = lines.indexOf(0x0a, start);
    const end = lineEnd < 0 ? length : lineEnd;
    if (end > start) dispatch(decode(lines.subarray(start, end)));
    start = end + 1;
  }
}

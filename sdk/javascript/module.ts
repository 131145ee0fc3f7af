// Modules. A module looks at its target, decides, changes and reports:
//
//   registerModule("exists", (call) => ({ exists: call.stat(call.args.path).type !== "absent" }));
//
// Each call runs in a fresh copy of the program. An operation that fails throws a Problem.

import { explain, fail, Problem } from "./errors";
import { glue, receive } from "./glue";
import { type HttpRequest, HttpResponse, request } from "./http";
import { decode } from "./parse";
import { type Awaitable, settle } from "./promises";
import { find, guardIntegers, type Name, type Options, register } from "./registry";
import { batch, type Exit, type FileInfo, type Keys, perform, type Reply, sleep, useAttachments } from "./request";
import { stringify } from "./stringify";
import { type Data, toBase64, toBytes, toText } from "./text";
import { type Dict, isDict, restoreFloat } from "./values";

/** How much of a large file one reply carries. */
const READ_CHUNK = 4 << 20;

export type Diff =
  { before: unknown; after: unknown; before_header?: string; after_header?: string } | { prepared: string };

/** Ansible's keys, and any of your own. */
export interface Result {
  changed?: boolean;
  failed?: boolean;
  skipped?: boolean;
  msg?: string;
  diff?: Diff | Diff[];
  warnings?: string[];
  ansible_facts?: Record<string, unknown>;
  [key: string]: unknown;
}

interface Input {
  plugin: string;
  args?: Dict;
  facts?: Dict;
  job?: Dict;
  check?: boolean;
  diff?: boolean;
  verbosity?: number;
  attachments?: boolean;
}

/** One run of a module on one target. */
export class Call<Args = Dict> {
  /** The options, which the engine has checked and converted by the manifest. */
  readonly args: Args;
  /** The facts that the manifest names. */
  readonly facts: Dict;
  /** For an async task, if the module detaches. Pass it on in an exec. */
  readonly job?: Dict;
  /** Asks the module to predict its changes without making them. */
  readonly check: boolean;
  /** Asks it to describe its changes. */
  readonly diff: boolean;
  readonly verbosity: number;
  /** What the module returns is added to this. Keys that are set here are kept if it throws. */
  readonly result: Result = { changed: false };

  constructor(input: Input) {
    this.args = guardIntegers("module", input.plugin, input.args ?? {}) as Args;
    this.facts = input.facts ?? {};
    this.job = input.job;
    this.check = input.check ?? false;
    this.diff = input.diff ?? false;
    this.verbosity = input.verbosity ?? 0;
  }

  /** Performs any operation of the ABI: op("glob", { pattern: "/etc/*" }). */
  op(name: string, keys: Keys = {}): Reply {
    return perform(name, keys);
  }

  /** Performs operations such as { try: true, read: { path } } in one round trip. A reply that failed has the key error. */
  batch(ops: Record<string, Keys | boolean>[]): Reply[] {
    return batch(ops);
  }

  /** Describes a path, following links. A missing path is no error: its type is "absent". */
  stat(path: string): FileInfo {
    return perform("stat", { path, follow: true }).file as FileInfo;
  }

  /** Returns a file's content. The Problem for a missing one has the code "not_found": see unlessMissing. */
  readFile(path: string): Uint8Array {
    try {
      return perform("read", { path }).data;
    } catch (error) {
      if (!(error instanceof Problem && error.code === "too_large")) throw error;
    }
    const data = new Uint8Array(this.stat(path).size ?? 0);
    for (let offset = 0; offset < data.length; offset += READ_CHUNK) {
      const length = Math.min(READ_CHUNK, data.length - offset);
      const part = perform("read", { path, offset, length }).data;
      if (part.length < length) fail(`${path} shrank while it was read`);
      data.set(part, offset);
    }
    return data;
  }

  /** Is readFile as a string, in which bytes that are not UTF-8 survive. */
  readText(path: string): string {
    return toText(this.readFile(path));
  }

  /** Replaces or creates a file atomically. An old file's owner is kept, and so is its mode unless one is given. */
  writeFile(path: string, data: Data, mode?: number): void {
    perform("write", { path, data: toBytes(data), mode });
  }

  /** Deletes a file, a link or an empty folder. One that is missing is no error. */
  remove(path: string): void {
    perform("remove", { path });
  }

  /** Runs a program without a shell, with more keys of exec such as stdin. An exit code other than zero is no error. */
  run(argv: string[], keys: Keys = {}): Exit {
    const { code, stdout, stderr } = perform("exec", { ...keys, argv }).exit as Exit<Uint8Array>;
    return { code, stdout: toText(stdout), stderr: toText(stderr) };
  }

  /** Makes a request from the target. */
  http(keys: HttpRequest): HttpResponse {
    return new HttpResponse(request(keys));
  }

  /** Runs a module that the manifest lists under uses, and returns its result, which may say failed. */
  handOver(module: string, args: object): Result {
    return decode(perform("hand_over", { module, args }).data);
  }

  /**
   * Makes a file hold data, with the mode, owner and group that "include: file_attributes" adds to the options, as the
   * module copy does, and says whether that is a change. A new file appears whole, with its attributes. In check mode it
   * only predicts.
   */
  putFile(path: string, data: Data): boolean {
    const keys = { module: "ansible.builtin.copy", bytes: { content: toBase64(data) }, limited: true };
    return this.handOverAttributes(keys, { dest: path });
  }

  /**
   * Gives a path that exists those attributes, as the module file does, and says whether that is a change. In check mode
   * it only predicts, and takes a missing path for one that a real run would have made.
   */
  setAttributes(path: string): boolean {
    const { mode, owner, group } = this.args as Dict;
    if ((mode ?? owner ?? group ?? null) === null) return false;
    const state = this.check ? "touch" : undefined;
    const args = { path, state, modification_time: "preserve", access_time: "preserve" };
    return this.handOverAttributes({ module: "ansible.builtin.file" }, args);
  }

  private handOverAttributes(keys: Keys, args: Keys): boolean {
    const { mode, owner, group } = this.args as Dict;
    const result = decode<Result>(perform("hand_over", { ...keys, args: { ...args, mode, owner, group } }).data);
    if (result.failed) fail(String(result.msg));
    return result.changed ?? false;
  }

  /** Waits without spending the module's compute time. */
  sleep(milliseconds: number): void {
    sleep(milliseconds);
  }
}

// biome-ignore lint/suspicious/noConfusingVoidType: a function with no return statement must fit.
type Module<Args> = (call: Call<Args>) => Awaitable<Result | void>;

/** Makes a function the module with that name in the manifest. */
export function registerModule<N extends Name<"module">>(name: N, run: Module<Options<"module", N>>): void {
  register("module", name, run);
}

export function serveModule(length: number): void {
  const input = decode<Input>(receive(length));
  useAttachments(input.attachments ?? false);
  const call = new Call(input);
  let output: string;
  try {
    const returned = settle(() => find<Module<Dict>>("module", input.plugin)(call)) ?? {};
    if (!isDict(returned)) fail(`the module ${input.plugin} must return an object, or nothing`);
    for (const [key, value] of Object.entries(returned)) call.result[key] = restoreFloat(returned, key, value);
    output = stringify(call.result);
  } catch (error) {
    output = failure(call.result, explain(error));
  }
  glue.output(toBytes(output));
}

function failure(result: Result, msg: string): string {
  try {
    return stringify(Object.assign(result, { failed: true, msg }));
  } catch {
    // The result itself cannot be written, which is most likely what msg says.
    return stringify({ changed: Boolean(result.changed), failed: true, msg });
  }
}

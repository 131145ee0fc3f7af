// Modules. A module looks at its target, decides, changes and reports:
//
//   import { Call, registerModule } from "./playwarden/module";
//   export { playwarden_module_v1 } from "./playwarden/module";
//
//   registerModule("exists", (call: Call): void => {
//     call.result.set("exists", call.stat(call.args.get("path").str).get("type").str !== "absent");
//   });
//
// Each call runs in a fresh copy of the program. AssemblyScript cannot catch, so a failure stays in the call: later
// operations do nothing and give empty replies, and the task fails unless the module recovers.

import { input, Problem, problemOf, Response, request, send } from "./engine";
import { Json, Kind } from "./json";

/** How much of a large file one reply carries. */
const READ_CHUNK = 4 << 20;

/** How a program ended. The code is minus the signal, if one killed it. */
export class Exit {
  constructor(
    readonly code: i32,
    readonly stdout: ArrayBuffer,
    readonly stderr: ArrayBuffer,
  ) {}
}

/** One run of a module on one target. */
export class Call {
  /** The options, which the engine has checked and converted by the manifest. */
  readonly args: Json;
  /** The facts that the manifest names. */
  readonly facts: Json;
  /** For an async task, if the module detaches. Pass it on in an exec. */
  readonly job: Json;
  /** Asks the module to predict its changes without making them. */
  readonly check: bool;
  /** Asks it to describe its changes. */
  readonly diff: bool;
  readonly verbosity: i32;
  /** Set keys such as changed, msg, diff, warnings and ansible_facts here. They are kept if the task fails. */
  readonly result: Json = new Json().set("changed", false);
  /** The first failure. */
  error: Problem | null = null;

  constructor(given: Json) {
    this.args = given.get("args");
    this.facts = given.get("facts");
    this.job = given.get("job");
    this.check = given.get("check").bool;
    this.diff = given.get("diff").bool;
    this.verbosity = i32(given.get("verbosity").int);
  }

  /** Fails the task, unless it has failed already. */
  fail(message: string): void {
    if (!this.error) this.error = new Problem("failed", message);
  }

  /** Forgets the failure if it has this code, such as "not_found", and reports whether it did. */
  recover(code: string): bool {
    const error = this.error;
    if (!error || error.code !== code) return false;
    this.error = null;
    return true;
  }

  /** Performs any operation of the ABI, and returns its reply. */
  op(name: string, keys: Json): Json {
    if (this.error) return new Json(Kind.Null);
    const reply = request([new Json().set(name, keys)])[0];
    this.error = problemOf(reply);
    return reply;
  }

  /** Performs operations in one round trip. A reply that failed has the key error, and does not fail the task. */
  batch(ops: Json[]): Json[] {
    return this.error ? ops.map<Json>(() => new Json(Kind.Null)) : request(ops);
  }

  /** Describes a path, following links. A missing path is no error: its type is "absent". */
  stat(path: string): Json {
    return this.op("stat", at(path).set("follow", true)).get("file");
  }

  /** Returns a file's content. The failure for a missing one has the code "not_found". */
  readFile(path: string): ArrayBuffer {
    if (this.error) return new ArrayBuffer(0);
    const whole = this.op("read", at(path)).get("data").bytes;
    if (!this.recover("too_large")) return whole;
    const data = new Uint8Array(i32(this.stat(path).get("size").int));
    for (let offset = 0; offset < data.length && !this.error; offset += READ_CHUNK) {
      const length = min(READ_CHUNK, data.length - offset);
      const part = this.op("read", at(path).set("offset", offset).set("length", length)).get("data").bytes;
      if (part.byteLength < length) this.fail(`${path} shrank while it was read`);
      data.set(Uint8Array.wrap(part), offset);
    }
    return data.buffer;
  }

  /** Replaces or creates a file atomically. An old file's owner is kept, and so is its mode unless one is given. */
  writeFile(path: string, data: ArrayBuffer, mode: i32 = -1): void {
    const keys = at(path).set("data", data);
    this.op("write", mode < 0 ? keys : keys.set("mode", mode));
  }

  /** Deletes a file, a link or an empty folder. One that is missing is no error. */
  remove(path: string): void {
    this.op("remove", at(path));
  }

  /** Runs a program without a shell. An exit code other than zero is no error. */
  run(argv: string[]): Exit {
    const exit = this.op("exec", new Json().set("argv", argv)).get("exit");
    return new Exit(i32(exit.get("code").int), exit.get("stdout").bytes, exit.get("stderr").bytes);
  }

  /** Makes a request from the target, with the keys of the operation http: `new Json().set("url", url)`. */
  http(keys: Json): Response {
    return new Response(this.op("http", keys));
  }

  /** Runs a module that the manifest lists under uses, and returns its result, which may say failed. */
  handOver(module: string, args: Json): Json {
    return this.handOverWith(new Json().set("module", module).set("args", args));
  }

  private handOverWith(keys: Json): Json {
    const reply = this.op("hand_over", keys);
    return this.error ? new Json(Kind.Null) : Json.parse(String.UTF8.decode(reply.get("data").bytes));
  }

  /**
   * Makes a file hold data, with the mode, owner and group that "include: file_attributes" adds to the options, as the
   * module copy does, and says whether that is a change. A new file appears whole, with its attributes. In check mode it
   * only predicts.
   */
  putFile(path: string, data: ArrayBuffer): bool {
    const keys = new Json().set("module", "ansible.builtin.copy").set("limited", true);
    return this.handOverAttributes(keys.set("bytes", new Json().set("content", data)), new Json().set("dest", path));
  }

  /**
   * Gives a path that exists those attributes, as the module file does, and says whether that is a change. In check mode
   * it only predicts, and takes a missing path for one that a real run would have made.
   */
  setAttributes(path: string): bool {
    if (this.args.get("mode").isNull && this.args.get("owner").isNull && this.args.get("group").isNull) return false;
    const args = at(path).set("modification_time", "preserve").set("access_time", "preserve");
    if (this.check) args.set("state", "touch");
    return this.handOverAttributes(new Json().set("module", "ansible.builtin.file"), args);
  }

  private handOverAttributes(keys: Json, args: Json): bool {
    args.set("mode", this.args.get("mode")).set("owner", this.args.get("owner")).set("group", this.args.get("group"));
    const result = this.handOverWith(keys.set("args", args));
    if (result.get("failed").bool) this.fail(result.get("msg").str);
    return result.get("changed").bool;
  }

  /** Waits without spending the module's compute time. */
  sleep(milliseconds: i64): void {
    this.op("sleep", new Json().set("ms", milliseconds));
  }
}

function at(path: string): Json {
  return new Json().set("path", path);
}

const modules = new Map<string, (call: Call) => void>();

/** Makes a function the module with that name in the manifest. Call it at the top level. */
export function registerModule(name: string, run: (call: Call) => void): void {
  modules.set(name, run);
}

/** The entry, which main.ts must export. */
export function playwarden_module_v1(length: i32): void {
  const given = Json.parse(String.UTF8.decode(input(length)));
  const name = given.get("plugin").str;
  const call = new Call(given);
  if (modules.has(name)) {
    modules.get(name)(call);
  } else {
    call.fail(`the manifest names ${name}, but no module is registered under that name`);
  }
  const error = call.error;
  if (error) call.result.set("failed", true).set("msg", error.message);
  send(String.UTF8.encode(call.result.toString()));
}

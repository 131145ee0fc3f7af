// The plugins that are functions: filters, tests, lookups and inventory plugins.
//
//   import { FunctionCall, registerFilter } from "./playwarden/function";
//   export { playwarden_filter_v1 } from "./playwarden/function";
//
//   registerFilter("shout", (call: FunctionCall): Json => Json.of(call.value.str.toUpperCase()));
//
// A filter's or a test's globals last while one template is rendered. Each call of a lookup or an inventory plugin runs
// in a fresh copy of the program, and only they may read files, make requests and sleep.
//
// AssemblyScript cannot catch, so a failure stays in the call: later operations do nothing and give empty replies, and
// the call fails, whatever it returns, unless the plugin recovers.

import { input, Problem, problemOf, Response, request, send } from "./engine";
import { Json, Kind } from "./json";

/** One use of a plugin. */
export class FunctionCall {
  /** The name in the manifest. */
  readonly plugin: string;
  /** What a filter or a test is applied to. */
  readonly value: Json;
  /** A lookup's terms. */
  readonly terms: Json[];
  /** The options, which the engine has checked and converted by the manifest. */
  readonly args: Json;
  /** Set it to keep each string and number in a filter's or a lookup's result out of all output. */
  secret: bool = false;
  /** Add warnings for the user here. */
  readonly warnings: string[] = [];
  /** The first failure. */
  error: Problem | null = null;

  constructor(given: Json) {
    this.plugin = given.get("plugin").str;
    this.value = given.get("value");
    this.terms = given.get("terms").items;
    this.args = given.get("args");
  }

  /** Fails the call, unless it has failed already. */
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

  /** Returns a file of the controller's. The failure for a missing one has the code "not_found". */
  readFile(path: string): ArrayBuffer {
    return this.op("read", new Json().set("path", path)).get("data").bytes;
  }

  /** Makes a request from the controller, with the keys of the operation http: `new Json().set("url", url)`. */
  http(keys: Json): Response {
    return new Response(this.op("http", keys));
  }

  /** Waits without spending the plugin's compute time. */
  sleep(milliseconds: i64): void {
    this.op("sleep", new Json().set("ms", milliseconds));
  }

  private op(name: string, keys: Json): Json {
    if (this.error) return new Json(Kind.Null);
    const reply = request([new Json().set(name, keys)])[0];
    this.error = problemOf(reply);
    return reply;
  }
}

/** An inventory plugin's hosts and groups. One that is added again gets the groups and variables of both. */
export class Listing {
  readonly hosts: Json[] = [];
  readonly groups: Json[] = [];

  /** Adds a host, and puts it in groups. */
  addHost(name: string, groups: string[], vars: Json = new Json()): void {
    this.hosts.push(new Json().set("name", name).set("groups", groups).set("vars", vars));
  }

  /** Gives a group child groups and variables. A group that a host names need not be added. */
  addGroup(name: string, children: string[], vars: Json = new Json()): void {
    this.groups.push(new Json().set("name", name).set("children", children).set("vars", vars));
  }
}

const filters = new Map<string, (call: FunctionCall) => Json>();
const tests = new Map<string, (call: FunctionCall) => bool>();
const lookups = new Map<string, (call: FunctionCall) => Json[]>();
const inventories = new Map<string, (call: FunctionCall, listing: Listing) => void>();

/** Makes a function the filter with that name in the manifest. Call it, like the three below, at the top level. */
export function registerFilter(name: string, run: (call: FunctionCall) => Json): void {
  filters.set(name, run);
}

export function registerTest(name: string, run: (call: FunctionCall) => bool): void {
  tests.set(name, run);
}

export function registerLookup(name: string, run: (call: FunctionCall) => Json[]): void {
  lookups.set(name, run);
}

export function registerInventory(name: string, run: (call: FunctionCall, listing: Listing) => void): void {
  inventories.set(name, run);
}

function begin(length: i32): FunctionCall {
  return new FunctionCall(Json.parse(String.UTF8.decode(input(length))));
}

function unregistered(call: FunctionCall, kind: string): Json {
  call.fail(`the manifest names ${call.plugin}, but no ${kind} is registered under that name`);
  return new Json(Kind.Null);
}

function end(call: FunctionCall, value: Json): void {
  const error = call.error;
  const output = error ? new Json().set("error", error.message) : new Json().set("value", value);
  if (call.secret) output.set("secret", true);
  if (call.warnings.length > 0) output.set("warnings", call.warnings);
  send(String.UTF8.encode(output.toString()));
}

/** The entry for filters. main.ts must export the one for each kind that it has. */
export function playwarden_filter_v1(length: i32): void {
  const call = begin(length);
  end(call, filters.has(call.plugin) ? filters.get(call.plugin)(call) : unregistered(call, "filter"));
}

export function playwarden_test_v1(length: i32): void {
  const call = begin(length);
  end(call, tests.has(call.plugin) ? Json.of(tests.get(call.plugin)(call)) : unregistered(call, "test"));
}

export function playwarden_lookup_v1(length: i32): void {
  const call = begin(length);
  end(call, lookups.has(call.plugin) ? Json.of(lookups.get(call.plugin)(call)) : unregistered(call, "lookup"));
}

export function playwarden_inventory_v1(length: i32): void {
  const call = begin(length);
  const listing = new Listing();
  if (inventories.has(call.plugin)) inventories.get(call.plugin)(call, listing);
  else unregistered(call, "inventory");
  end(call, new Json().set("hosts", listing.hosts).set("groups", listing.groups));
}

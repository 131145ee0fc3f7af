// The plugins that are functions: filters, tests, lookups and inventory plugins.
//
// A filter's or a test's variables last while one template is rendered. Each call of a lookup or an inventory plugin
// runs in a fresh copy of the program, and only they may read files, make requests and sleep.

import { explain, fail } from "./errors";
import { glue, type Kind, receive } from "./glue";
import { type HttpRequest, HttpResponse, request } from "./http";
import { decode } from "./parse";
import { type Awaitable, settle } from "./promises";
import { find, guardIntegers, type Name, type Options, register } from "./registry";
import { perform, sleep } from "./request";
import { stringifyWithTags } from "./stringify";
import { toBytes, toText } from "./text";
import { type Dict, restoreFloat, type Value } from "./values";

interface Input {
  plugin: string;
  args?: Dict;
  value?: Value;
  terms?: Value[];
}

/** One use of a plugin. */
export class FunctionCall<Args = Dict> {
  /** The options, which the engine has checked and converted by the manifest. */
  readonly args: Args;
  /** Set it to keep each string and number in a filter's or a lookup's result out of all output. */
  secret = false;
  /** Add warnings for the user here. */
  readonly warnings: string[] = [];

  constructor(kind: Kind, input: Input) {
    this.args = guardIntegers(kind, input.plugin, input.args ?? {}) as Args;
  }
}

/** One use of a filter or a test. */
export class ValueCall<Args = Dict> extends FunctionCall<Args> {
  /** What it is applied to. */
  readonly value: Value;

  constructor(kind: Kind, input: Input) {
    super(kind, input);
    this.value = input.value ?? null;
  }
}

/** One use of a plugin that can reach outside. An operation that fails throws a Problem. */
export class ControllerCall<Args = Dict> extends FunctionCall<Args> {
  /** Returns a file of the controller's. The Problem for a missing one has the code "not_found": see unlessMissing. */
  readFile(path: string): Uint8Array {
    return perform("read", { path }).data;
  }

  /** Is readFile as a string, in which bytes that are not UTF-8 survive. */
  readText(path: string): string {
    return toText(this.readFile(path));
  }

  /** Makes a request from the controller. */
  http(keys: HttpRequest): HttpResponse {
    return new HttpResponse(request(keys));
  }

  /** Waits without spending the plugin's compute time. */
  sleep(milliseconds: number): void {
    sleep(milliseconds);
  }
}

export class LookupCall<Args = Dict> extends ControllerCall<Args> {
  readonly terms: Value[];

  constructor(kind: Kind, input: Input) {
    super(kind, input);
    this.terms = input.terms ?? [];
  }
}

/** An inventory plugin's hosts and groups. One that is added again gets the groups and variables of both. */
export class Listing {
  readonly hosts: { name: string; groups: string[]; vars: object }[] = [];
  readonly groups: { name: string; children: string[]; vars: object }[] = [];

  /** Adds a host, and puts it in groups. */
  addHost(name: string, groups: string[] = [], vars: object = {}): void {
    this.hosts.push({ name, groups, vars });
  }

  /** Gives a group child groups and variables. A group that a host names need not be added. */
  addGroup(name: string, children: string[] = [], vars: object = {}): void {
    this.groups.push({ name, children, vars });
  }
}

type Filter<Args> = (call: ValueCall<Args>) => Awaitable<NonNullable<unknown> | null>;
type Test<Args> = (call: ValueCall<Args>) => Awaitable<boolean>;
type Lookup<Args> = (call: LookupCall<Args>) => Awaitable<unknown[]>;
type Inventory<Args> = (call: ControllerCall<Args>, listing: Listing) => Awaitable<void>;

/** Makes a function the filter with that name in the manifest, as the three below do for their kinds. */
export function registerFilter<N extends Name<"filter">>(name: N, run: Filter<Options<"filter", N>>): void {
  register("filter", name, run);
}

export function registerTest<N extends Name<"test">>(name: N, run: Test<Options<"test", N>>): void {
  register("test", name, run);
}

export function registerLookup<N extends Name<"lookup">>(name: N, run: Lookup<Options<"lookup", N>>): void {
  register("lookup", name, run);
}

export function registerInventory<N extends Name<"inventory">>(name: N, run: Inventory<Options<"inventory", N>>): void {
  register("inventory", name, run);
}

/** Calls a plugin through run, which gets its registered function, and outputs the result. */
function serve<C extends FunctionCall, F>(
  kind: Kind,
  length: number,
  CallOfKind: new (kind: Kind, input: Input) => C,
  run: (plugin: F, call: C) => unknown,
): void {
  const input = decode<Input>(receive(length), true);
  const call = new CallOfKind(kind, input);
  let outcome: string;
  try {
    const value = settle(() => run(find(kind, input.plugin), call));
    if (value === undefined) fail("it returned nothing");
    outcome = `"value":${stringifyWithTags(restoreFloat(input, "value", value))}`;
  } catch (error) {
    outcome = `"error":${JSON.stringify(explain(error).toWellFormed() || "it failed")}`;
  }
  if (call.secret) outcome += ',"secret":true';
  if (call.warnings.length > 0) outcome += `,"warnings":${JSON.stringify(call.warnings.map(String))}`;
  glue.output(toBytes(`{${outcome}}`));
}

export function serveFilter(length: number): void {
  serve("filter", length, ValueCall<Dict>, (filter: Filter<Dict>, call) => filter(call));
}

export function serveTest(length: number): void {
  serve("test", length, ValueCall<Dict>, (test: Test<Dict>, call) => test(call));
}

export function serveLookup(length: number): void {
  serve("lookup", length, LookupCall<Dict>, (lookup: Lookup<Dict>, call) => lookup(call));
}

export function serveInventory(length: number): void {
  serve("inventory", length, ControllerCall<Dict>, async (inventory: Inventory<Dict>, call) => {
    const listing = new Listing();
    const returned: unknown = await inventory(call, listing);
    // Hosts that were returned by mistake would else give an empty inventory, and no word of why.
    if (typeof returned === "object" && listing.hosts.length === 0)
      fail("add hosts to the listing, and return nothing");
    return listing;
  });
}

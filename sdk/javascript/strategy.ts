// Strategies, which decide when each host runs its next step:
//
//   registerStrategy("in_step", (batch) => {
//     if (batch.running === 0) batch.wave(batch.earliest());
//   });
//
// The engine calls a strategy when a batch begins, and again whenever hosts have moved on. Its variables last for the
// batch. Throwing fails the run, and so does leaving hosts waiting while none is running and no timer is set.

import { explain } from "./errors";
import { glue, receive } from "./glue";
import { parse } from "./parse";
import { type Awaitable, settle } from "./promises";
import { find, guardIntegers, type Name, type Options, register } from "./registry";
import { toBytes, toText } from "./text";
import type { Dict } from "./values";

/** The length of a record without its text. */
const HEADER = 16;

enum RecordType {
  Begin = 1,
  Option = 2,
  Host = 3,
  Ready = 4,
  Done = 5,
  FailureLimit = 6,
  Variable = 7,
  Group = 8,
  Step = 9,
  Tag = 10,
  Ring = 11,
  Start = 64,
  Join = 65,
  Wave = 66,
  Decline = 67,
  Error = 68,
  Timer = 69,
  Notice = 70,
}

const OUTCOMES = ["none", "ok", "changed", "skipped", "failed", "unreachable"] as const;

/** How a step ended. A failure that is ignored counts as ok. */
export type Outcome = (typeof OUTCOMES)[number];

/** A task or a handler. Hosts at the same one have the same Step. It has a name and tags if the manifest asks for steps. */
export class Step {
  name = "";
  readonly tags: string[] = [];

  constructor(readonly id: number) {}

  /** Is negative if this step comes before the other in the play, zero if they are the same, and positive otherwise. */
  compare(other: Step): number {
    return this === other ? 0 : glue.stepOrder(this.id | 0, other.id | 0);
  }
}

/** One host of a batch. Only read it. */
export class Host {
  state: "waiting" | "running" | "done" = "waiting";
  /** The step that it waits at or is running. */
  step = new Step(0);
  /** How its last step ended. For a host that is done, how the play ended for it. */
  outcome: Outcome = "none";
  /** Whether it has been started on any step. */
  entered = false;
  /** Its variables and its groups, among those that the manifest names. */
  readonly variables: Dict = {};
  readonly groups: string[] = [];

  constructor(
    readonly name: string,
    readonly index: number,
  ) {}

  /** Whether it has ended as failed or unreachable. */
  get failed(): boolean {
    return this.state === "done" && (this.outcome === "failed" || this.outcome === "unreachable");
  }
}

/** The hosts that go through a play together: all of them, or as many as serial says. Only read its fields. */
export class Batch<Settings = Dict> {
  /** The strategy's name in the manifest. */
  name = "";
  readonly options = {} as Settings;
  /** Each host, in the play's order. */
  readonly hosts: Host[] = [];
  /** The hosts that the engine has reported since the last call. At first that is all of them. */
  moved: Host[] = [];
  /** The ids of the timers that have run out since the last call. */
  rung: number[] = [];
  /** How many steps the engine runs at once. */
  forks = 0;
  /** How many hosts are running a step. */
  running = 0;
  /** How many hosts have entered the play and are not done. */
  inside = 0;
  /** How many hosts have ended as failed or unreachable. */
  failed = 0;
  private failureLimit = Number.POSITIVE_INFINITY;
  /** Where to look for a host that has not entered the play. */
  private outside = 0;
  private readonly steps = new Map<number, Step>();

  get pastFailureLimit(): boolean {
    return this.failed > this.failureLimit;
  }

  /** Returns the hosts that wait at the earliest step, in the play's order. It looks at every host. */
  earliest(): Host[] {
    let found: Host[] = [];
    for (const host of this.hosts) {
      if (host.state !== "waiting") continue;
      const order = found.length > 0 ? host.step.compare(found[0].step) : 0;
      if (order < 0) found = [];
      if (order <= 0) found.push(host);
    }
    return found;
  }

  /** Returns the first waiting host that has not entered the play. */
  nextOutside(): Host | undefined {
    for (; this.outside < this.hosts.length; this.outside++) {
      const host = this.hosts[this.outside];
      if (!host.entered && host.state === "waiting") return host;
    }
    return undefined;
  }

  /** Runs the step that a host waits at. The host is reported as soon as that ends. */
  start(host: Host): void {
    this.launch(RecordType.Start, host);
  }

  /** Starts hosts that all wait at one step. They are reported together, when the last has ended. */
  wave(hosts: Host[]): void {
    for (const host of hosts) this.launch(RecordType.Join, host);
    if (hosts.length > 0) answer(RecordType.Wave);
  }

  /** Gives up a host that has not entered the play. The run fails, and the recap names the host. */
  decline(host: Host): void {
    answer(RecordType.Decline, host.index);
    host.state = "done";
  }

  /** Has the strategy called after at most a day, with the id in rung. It replaces a timer with that id. */
  setTimer(id: number, milliseconds: number): void {
    answer(RecordType.Timer, id, Math.ceil(milliseconds));
  }

  /** Shows the user a line. */
  notice(text: string): void {
    answer(RecordType.Notice, 0, 0, text);
  }

  private launch(type: RecordType, host: Host): void {
    answer(type, host.index);
    this.count(host, -1);
    host.state = "running";
    host.entered = true;
    this.count(host, 1);
  }

  /** Adds a host to the totals, or takes it out of them. */
  private count(host: Host, n: number): void {
    if (host.state === "running") this.running += n;
    if (host.entered && host.state !== "done") this.inside += n;
    if (host.failed) this.failed += n;
  }

  private step(id: number): Step {
    const step = this.steps.get(id) ?? new Step(id);
    this.steps.set(id, step);
    return step;
  }

  /** Takes in the engine's records. The SDK calls it. */
  receive(input: Uint8Array): void {
    const records = new DataView(input.buffer);
    const moved = new Set<Host>();
    this.rung = [];
    for (let at = 0, length = 0; at < input.length; at += length) {
      length = records.getUint32(at, true);
      const type = input[at + 4];
      const index = records.getUint32(at + 8, true);
      const number = records.getUint32(at + 12, true);
      if (type === RecordType.Ready || type === RecordType.Done) {
        const host = this.hosts[index];
        this.count(host, -1);
        host.state = type === RecordType.Ready ? "waiting" : "done";
        host.step = this.step(number);
        host.outcome = OUTCOMES[input[at + 5]];
        this.count(host, 1);
        moved.add(host);
      } else {
        this.learn(type, index, number, toText(input.subarray(at + HEADER, at + length)));
      }
    }
    this.moved = [...moved];
    if (input[4] === RecordType.Begin) guardIntegers("strategy", this.name, this.options as Dict);
  }

  private learn(type: RecordType, index: number, number: number, text: string): void {
    if (type === RecordType.Begin) Object.assign(this, { name: text, forks: number });
    else if (type === RecordType.Option) assign(this.options as Dict, text);
    else if (type === RecordType.FailureLimit) this.failureLimit = number;
    else if (type === RecordType.Host) this.hosts.push(new Host(text, this.hosts.length));
    else if (type === RecordType.Variable) assign(this.hosts[index].variables, text);
    else if (type === RecordType.Group) this.hosts[index].groups.push(text);
    else if (type === RecordType.Step) this.step(number).name = text;
    else if (type === RecordType.Tag) this.step(number).tags.push(text);
    else if (type === RecordType.Ring) this.rung.push(index);
  }
}

/** Adds name=JSON to a dictionary. */
function assign(dict: Dict, text: string): void {
  const equals = text.indexOf("=");
  dict[text.slice(0, equals)] = parse(text.slice(equals + 1));
}

const header = new Uint8Array(HEADER);
const headerFields = new DataView(header.buffer);

function answer(type: RecordType, host: number = 0, number: number = 0, text: string = ""): void {
  // A DataView would wrap these, and so set another timer than was asked for.
  if (host >>> 0 !== host) throw new RangeError(`${host} is not a whole number from 0 to 2^32 - 1`);
  if (number >>> 0 !== number) throw new RangeError(`a timer cannot wait ${number} milliseconds`);
  const bytes = text === "" ? undefined : toBytes(text);
  headerFields.setUint32(0, HEADER + (bytes?.length ?? 0), true);
  headerFields.setUint8(4, type);
  headerFields.setUint32(8, host, true);
  headerFields.setUint32(12, number, true);
  glue.output(header);
  if (bytes) glue.output(bytes);
}

type Strategy<Settings> = (batch: Batch<Settings>) => Awaitable<void>;

/** Makes a function the strategy with that name in the manifest. */
export function registerStrategy<N extends Name<"strategy">>(name: N, decide: Strategy<Options<"strategy", N>>): void {
  register("strategy", name, decide);
}

const current = new Batch();

export function serveStrategy(length: number): void {
  current.receive(receive(length));
  try {
    settle(() => find<Strategy<Dict>>("strategy", current.name)(current));
  } catch (error) {
    answer(RecordType.Error, 0, 0, explain(error).toWellFormed());
  }
}

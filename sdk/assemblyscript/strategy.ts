// Strategies, which decide when each host runs its next step:
//
//   import { Batch, registerStrategy } from "./playwarden/strategy";
//   export { playwarden_strategy_v1 } from "./playwarden/strategy";
//
//   registerStrategy("in_step", (batch: Batch): void => {
//     if (batch.running === 0) batch.wave(batch.earliest());
//   });
//
// The engine calls a strategy when a batch begins, and again whenever hosts have moved on. Its global variables last
// for the batch. Leaving hosts waiting while none is running, and no timer is set, fails the run.

import { input, send } from "./engine";
import { stepOrder } from "./imports";
import { Json } from "./json";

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

export enum State {
  Waiting,
  Running,
  Done,
}

/** How a step ended. A failure that is ignored counts as Ok. */
export enum Outcome {
  None,
  Ok,
  Changed,
  Skipped,
  Failed,
  Unreachable,
}

/** Is negative if step a comes before b in the play, zero if they are the same, and positive otherwise. */
export function compareSteps(a: u32, b: u32): i32 {
  return a === b ? 0 : stepOrder(a, b);
}

const stepNames = new Map<u32, string>();
const tagsByStep = new Map<u32, string[]>();

/** Returns a step's name, if the manifest asks for steps. */
export function stepName(step: u32): string {
  return stepNames.has(step) ? stepNames.get(step) : "";
}

/** Returns a step's tags, if the manifest asks for steps. */
export function stepTags(step: u32): string[] {
  if (!tagsByStep.has(step)) tagsByStep.set(step, []);
  return tagsByStep.get(step);
}

/** One host of a batch. Only read it. */
export class Host {
  state: State = State.Waiting;
  /** The step that it waits at or is running. Only compareSteps says which of two is earlier. */
  step: u32 = 0;
  /** How its last step ended. For a host that is done, how the play ended for it. */
  outcome: Outcome = Outcome.None;
  /** Whether it has been started on any step. */
  entered: bool = false;
  /** Whether it is in the batch's list moved. */
  moved: bool = false;
  /** Its variables and its groups, among those that the manifest names. */
  readonly variables: Json = new Json();
  readonly groups: string[] = [];

  constructor(
    readonly name: string,
    readonly index: i32,
  ) {}

  /** Whether it has ended as failed or unreachable. */
  get failed(): bool {
    return this.state === State.Done && (this.outcome === Outcome.Failed || this.outcome === Outcome.Unreachable);
  }
}

/** The hosts that go through a play together: all of them, or as many as serial says. Only read its fields. */
export class Batch {
  /** The strategy's name in the manifest. */
  name: string = "";
  readonly options: Json = new Json();
  /** Each host, in the play's order. */
  readonly hosts: Host[] = [];
  /** The hosts that the engine has reported since the last call. At first that is all of them. */
  readonly moved: Host[] = [];
  /** The ids of the timers that have run out since the last call. */
  readonly rung: u32[] = [];
  /** How many steps the engine runs at once. */
  forks: i32 = 0;
  /** How many hosts are running a step. */
  running: i32 = 0;
  /** How many hosts have entered the play and are not done. */
  inside: i32 = 0;
  /** How many hosts have ended as failed or unreachable. */
  failed: i32 = 0;
  private failureLimit: i32 = i32.MAX_VALUE;
  /** Where to look for a host that has not entered the play. */
  private outside: i32 = 0;

  get pastFailureLimit(): bool {
    return this.failed > this.failureLimit;
  }

  /** Returns the hosts that wait at the earliest step, in the play's order. It looks at every host. */
  earliest(): Host[] {
    const found: Host[] = [];
    for (let i = 0; i < this.hosts.length; i++) {
      const host = this.hosts[i];
      if (host.state !== State.Waiting) continue;
      const order = found.length > 0 ? compareSteps(host.step, found[0].step) : 0;
      if (order < 0) found.length = 0;
      if (order <= 0) found.push(host);
    }
    return found;
  }

  /** Returns the first waiting host that has not entered the play. */
  nextOutside(): Host | null {
    for (; this.outside < this.hosts.length; this.outside++) {
      const host = this.hosts[this.outside];
      if (!host.entered && host.state === State.Waiting) return host;
    }
    return null;
  }

  /** Runs the step that a host waits at. The host is reported as soon as that ends. */
  start(host: Host): void {
    this.launch(RecordType.Start, host);
  }

  /** Starts hosts that all wait at one step. They are reported together, when the last has ended. */
  wave(hosts: Host[]): void {
    for (let i = 0; i < hosts.length; i++) this.launch(RecordType.Join, hosts[i]);
    if (hosts.length > 0) answer(RecordType.Wave, 0);
  }

  /** Gives up a host that has not entered the play. The run fails, and the recap names the host. */
  decline(host: Host): void {
    host.state = State.Done;
    answer(RecordType.Decline, host.index);
  }

  /** Ends the run with a reason, such as an option that makes no sense. */
  fail(reason: string): void {
    answer(RecordType.Error, 0, reason);
  }

  /** Has the strategy called after at most a day, with the id in rung. It replaces a timer with that id. */
  setTimer(id: u32, milliseconds: u32): void {
    answer(RecordType.Timer, id, "", milliseconds);
  }

  /** Shows the user a line. */
  notice(text: string): void {
    answer(RecordType.Notice, 0, text);
  }

  private launch(type: RecordType, host: Host): void {
    this.count(host, -1);
    host.state = State.Running;
    host.entered = true;
    this.count(host, 1);
    answer(type, host.index);
  }

  /** Adds a host to the totals, or takes it out of them. */
  private count(host: Host, n: i32): void {
    if (host.state === State.Running) this.running += n;
    if (host.entered && host.state !== State.Done) this.inside += n;
    if (host.failed) this.failed += n;
  }

  /** Takes in the engine's record at an offset, and returns its length. The SDK calls it. */
  receive(records: DataView, at: i32): i32 {
    const length = records.getInt32(at, true);
    const type = i32(records.getUint8(at + 4));
    const index = records.getInt32(at + 8, true);
    const number = records.getInt32(at + 12, true);
    const text = length > HEADER ? String.UTF8.decode(records.buffer.slice(at + HEADER, at + length)) : "";
    if (type === RecordType.Begin) {
      this.name = text;
      this.forks = number;
    } else if (type === RecordType.Option) {
      assign(this.options, text);
    } else if (type === RecordType.Variable) {
      assign(this.hosts[index].variables, text);
    } else if (type === RecordType.Group) {
      this.hosts[index].groups.push(text);
    } else if (type === RecordType.Step) {
      stepNames.set(number, text);
    } else if (type === RecordType.Tag) {
      stepTags(number).push(text);
    } else if (type === RecordType.Ring) {
      this.rung.push(index);
    } else if (type === RecordType.FailureLimit) {
      this.failureLimit = number;
    } else if (type === RecordType.Host) {
      this.hosts.push(new Host(text, this.hosts.length));
    } else if (type === RecordType.Ready || type === RecordType.Done) {
      const host = this.hosts[index];
      this.count(host, -1);
      host.state = type === RecordType.Ready ? State.Waiting : State.Done;
      host.step = number;
      host.outcome = records.getUint8(at + 5);
      this.count(host, 1);
      if (!host.moved) this.moved.push(host);
      host.moved = true;
    }
    return length;
  }
}

/** Adds name=JSON to an object. */
function assign(object: Json, text: string): void {
  const equals = text.indexOf("=");
  object.set(text.substring(0, equals), Json.parse(text.substring(equals + 1)));
}

function answer(type: RecordType, host: i32, text: string = "", number: u32 = 0): void {
  const bytes = String.UTF8.encode(text);
  const head = new DataView(new ArrayBuffer(HEADER));
  head.setInt32(0, HEADER + bytes.byteLength, true);
  head.setUint8(4, u8(type));
  head.setInt32(8, host, true);
  head.setUint32(12, number, true);
  send(head.buffer);
  send(bytes);
}

const strategies = new Map<string, (batch: Batch) => void>();
const current = new Batch();

/** Makes a function the strategy with that name in the manifest. Call it at the top level. */
export function registerStrategy(name: string, decide: (batch: Batch) => void): void {
  strategies.set(name, decide);
}

/** The entry, which main.ts must export. */
export function playwarden_strategy_v1(length: i32): void {
  const records = new DataView(input(length));
  for (let at = 0; at < length; ) at += current.receive(records, at);
  if (strategies.has(current.name)) {
    strategies.get(current.name)(current);
  } else {
    current.fail(`its code registers no strategy named ${current.name}`);
  }
  while (current.moved.length > 0) current.moved.pop().moved = false;
  current.rung.length = 0;
}

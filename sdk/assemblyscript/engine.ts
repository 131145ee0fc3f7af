// Calls of the engine. The SDK's own files share them, and plugins use debug and now.

import "./globals";
import { call, clockTimeGet, fdWrite, output, randomGet, read } from "./imports";
import { Json } from "./json";

/** Why an operation failed. Treat a code that you don't know as "failed". */
export class Problem {
  constructor(
    readonly code: string,
    readonly message: string,
  ) {}
}

let entered = false;
/** Says that the top level has used Math.random, so that every instance starts with the same seed. */
let seededEarly = false;

/** Returns the waiting input or reply. */
export function input(length: i32): ArrayBuffer {
  entered = true;
  if (seededEarly) Math.seedRandom(reinterpret<i64>(seed()));
  const buffer = new ArrayBuffer(length);
  read(changetype<usize>(buffer), length);
  return buffer;
}

export function send(data: ArrayBuffer): void {
  output(changetype<usize>(data), data.byteLength);
}

export function request(ops: Json[]): Json[] {
  const text = String.UTF8.encode(new Json().set("ops", ops).toString());
  const response = input(call(changetype<usize>(text), text.byteLength));
  return Json.parse(String.UTF8.decode(response)).get("replies").items;
}

export function problemOf(reply: Json): Problem | null {
  const error = reply.get("error");
  return error.isNull ? null : new Problem(error.get("code").str, error.get("message").str);
}

/** The answer to an HTTP request. A status such as 404 is no error. */
export class Response {
  readonly status: i32;
  readonly body: ArrayBuffer;
  /** The reply's key http, with reason, url, headers and more. */
  readonly head: Json;

  constructor(reply: Json) {
    this.head = reply.get("http");
    this.status = i32(reply.get("http").get("status").int);
    this.body = reply.get("data").bytes;
  }

  /** Returns the values of a header, joined by commas. */
  header(name: string): string {
    const headers = this.head.get("headers").items;
    const values: string[] = [];
    for (let i = 0; i < headers.length; i++) {
      if (headers[i].get("name").str === name.toLowerCase()) values.push(headers[i].get("value").str);
    }
    return values.join(", ");
  }
}

/** Writes a line to the engine's log, which --log-level debug shows. */
export function debug(line: string): void {
  const text = String.UTF8.encode(`${line}\n`);
  const part = memory.data(12, 4);
  store<usize>(part, changetype<usize>(text));
  store<i32>(part, text.byteLength, 4);
  fdWrite(2, part, 1, part + 8);
}

/** Returns the milliseconds since 1970. */
export function now(): i64 {
  return nanoseconds(0) / 1_000_000;
}

/** Reads one of WASI's clocks. */
export function nanoseconds(clock: i32): i64 {
  const time = memory.data(8, 8);
  clockTimeGet(clock, 1, time);
  return load<i64>(time);
}

/** Stands in for the function that a JavaScript host would offer, so that what is thrown reaches the user. */
export function abort(message: string | null, file: string | null, line: u32, _column: u32): void {
  debug(`panic: ${message ? message : "no message"} (at ${file ? file : "?"}:${line})`);
  unreachable();
}

/** Seeds Math.random when it is first used. */
export function seed(): f64 {
  seededEarly = !entered;
  const bits = memory.data(8, 8);
  randomGet(bits, 8);
  return f64(load<u64>(bits));
}

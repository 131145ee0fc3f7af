// What the SDK's own files share: calls of the engine.

import { call, fdWrite, output, randomGet, read } from "./imports";
import { Json } from "./json";

/** Why an operation failed. Treat a code that you don't know as "failed". */
export class Problem {
  constructor(
    readonly code: string,
    readonly message: string,
  ) {}
}

/** Returns the waiting input or reply. */
export function input(length: i32): ArrayBuffer {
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

/** Stands in for the function that a JavaScript host would offer, so that what is thrown reaches the user. */
export function abort(message: string | null, file: string | null, line: u32, _column: u32): void {
  const text = String.UTF8.encode(`panic: ${message ? message : "no message"} (at ${file ? file : "?"}:${line})\n`);
  const part = memory.data(12, 4);
  store<usize>(part, changetype<usize>(text));
  store<i32>(part, text.byteLength, 4);
  fdWrite(2, part, 1, part + 8);
  unreachable();
}

/** Seeds Math.random when it is first used. */
export function seed(): f64 {
  const bits = memory.data(8, 8);
  randomGet(bits, 8);
  return f64(load<u64>(bits));
}

// Requests to the engine. docs/abi.md lists the operations, with their keys and replies.

import { Problem } from "./errors";
import { glue, receive } from "./glue";
import { decode } from "./parse";
import { stringify } from "./stringify";
import { type Data, fromBase64, toBase64, toBytes } from "./text";
import type { Value } from "./values";

/** An operation's keys. data and stdin are Data, and not base64. */
export type Keys = Record<string, unknown>;

/** What stat and walk say of a path. A key that is zero or empty may be absent. Times are nanoseconds since 1970. */
export interface FileInfo {
  path: string;
  type: "absent" | "file" | "directory" | "link" | "block" | "char" | "pipe" | "socket";
  mode?: number;
  size?: number;
  uid?: number;
  gid?: number;
  user?: string;
  group?: string;
  mtime?: number | bigint;
  checksum?: string;
  target?: string;
  [key: string]: Value | undefined;
}

/** How a program ended. The code is minus the signal, if one killed it. */
export interface Exit<Output = string> {
  code: number;
  stdout: Output;
  stderr: Output;
}

export interface Reply {
  error?: { code: string; message: string };
  /** Empty, if the operation brings none. */
  data: Uint8Array;
  exit?: Exit<Uint8Array>;
  file?: FileInfo;
  files?: FileInfo[];
  path?: string;
  paths?: string[];
  [key: string]: unknown;
}

interface Attachment {
  index: number;
  field: "data" | "stdout" | "stderr";
}

/** The size from which a call of its own costs less than base64 does. */
const LEAST_ATTACHED = 4096;

let attaching = false;

/** Has large data sent and received as it is, which the engine offers to modules. */
export function useAttachments(offered: boolean): void {
  attaching = offered;
}

/** Returns a reply for each operation, whether it failed or not. */
export function batch(ops: Record<string, Keys | boolean>[]): Reply[] {
  const attached: Attachment[] = [];
  const contents: Uint8Array[] = [];
  const encoded = ops.map((op, index) => {
    const copy = { ...op };
    for (const [name, keys] of Object.entries(op)) {
      if (typeof keys !== "object") continue;
      let data = keys.data == null ? undefined : toBytes(keys.data as Data);
      if (attaching && name === "write" && data && data.length >= LEAST_ATTACHED) {
        attached.push({ index, field: "data" });
        contents.push(data);
        data = undefined;
      }
      const stdin = keys.stdin == null ? undefined : toBase64(keys.stdin as Data);
      copy[name] = { ...keys, data: data && toBase64(data), stdin };
    }
    return copy;
  });
  let length = glue.call(toBytes(stringify(attaching ? { ops: encoded, bulk: true, attached } : { ops: encoded })));
  for (const content of contents) length = glue.call(content);
  return readReplies(length);
}

function readReplies(length: number): Reply[] {
  type Encoded = { data?: string; exit?: Partial<Exit> };
  const response = decode<{ replies?: Encoded[]; attached?: Attachment[] }>(receive(length));
  const replies = (response.replies ?? []).map(({ data = "", exit, ...rest }) => {
    const reply: Reply = { ...rest, data: fromBase64(data) };
    if (exit) {
      reply.exit = { code: 0, ...exit, stdout: fromBase64(exit.stdout ?? ""), stderr: fromBase64(exit.stderr ?? "") };
    }
    return reply;
  });
  for (const { index, field } of response.attached ?? []) {
    const owner = field === "data" ? replies[index] : replies[index].exit;
    Object.assign(owner ?? {}, { [field]: receive(glue.call(new Uint8Array())) });
  }
  return replies;
}

/** Performs one operation, and throws a Problem if it fails. */
export function perform(name: string, keys: Keys): Reply {
  const [reply] = batch([{ [name]: keys }]);
  if (reply.error) throw new Problem(reply.error.message, reply.error.code);
  return reply;
}

/** Returns what a function does, or undefined if it fails because something is not there. */
export function unlessMissing<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch (error) {
    if (error instanceof Problem && error.code === "not_found") return undefined;
    throw error;
  }
}

export function sleep(milliseconds: number): void {
  perform("sleep", { ms: Math.ceil(milliseconds) });
}

// Failures, and how they are told to the user.

import { glue } from "./glue";
import { authorsLine } from "./sourcemap";
import { toBytes } from "./text";

/** Why an operation or a plugin failed. Unless it is caught, the user sees its message and nothing else. */
export class Problem extends Error {
  override readonly name = "Problem";

  /** The code is one of the ABI's, such as "not_found". Treat one that you don't know as "failed". */
  constructor(
    message: string,
    readonly code: string = "failed",
  ) {
    super(message);
  }
}

/** Fails the task, the template or the run, with a message for the user. */
export function fail(message: string): never {
  throw new Problem(message);
}

/** Returns the message for something that was thrown, with its file and line unless it is a Problem. */
export function explain(error: unknown, longest: number = Number.POSITIVE_INFINITY): string {
  if (error instanceof Problem) return error.message;
  const line = error instanceof Error ? authorsLine(String(error.stack)) : undefined;
  return show(error).slice(0, longest) + (line ? ` (at ${line})` : "");
}

/** Returns any value as text, for the log or a message. */
export function show(value: unknown): string {
  if (typeof value !== "object" || value instanceof Error) return String(value);
  try {
    return JSON.stringify(value, (_key, item) => {
      if (item instanceof Map || item instanceof Set || item instanceof Uint8Array) return [...item];
      return typeof item === "bigint" ? `${item}n` : item;
    });
  } catch {
    return "[an object that holds itself]";
  }
}

/** Ends the plugin. The engine shows the start of the line that begins with "panic:". */
export function crash(error: unknown): never {
  glue.log(toBytes(`\npanic: ${explain(error, 350).replaceAll("\n", " ").toWellFormed()}\n`));
  return glue.exit(1);
}

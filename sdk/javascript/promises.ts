// Lets a plugin's functions be async. Nothing outside can settle a promise, so running their jobs is all that it takes.

import { glue } from "./glue";

export type Awaitable<T> = T | Promise<T>;

const unhandled = new Map<object, unknown>();

export function noteRejection(promise: object, reason: unknown, handled: number): void {
  if (handled) unhandled.delete(promise);
  else unhandled.set(promise, reason);
}

/** Calls a function, waits for all the promises that it made, and returns its result. One that nobody awaited can fail it too. */
export function settle<T>(run: () => Awaitable<T>): T {
  let outcome: { value: T } | { error: unknown } | undefined;
  try {
    const value = run();
    if (value instanceof Promise) {
      value.then(
        (value) => {
          outcome = { value };
        },
        (error) => {
          outcome = { error };
        },
      );
    } else {
      outcome = { value };
    }
  } catch (error) {
    outcome = { error };
  }
  for (let status = glue.runJob(); status !== 0; status = glue.runJob()) {
    if (status < 0) unhandled.set({}, new Error("a job of a promise failed"));
  }
  if (outcome && "error" in outcome) {
    unhandled.clear();
    throw outcome.error;
  }
  if (unhandled.size > 0) {
    const [reason] = unhandled.values();
    unhandled.clear();
    throw reason;
  }
  if (!outcome) throw new Error("the plugin awaits a promise that nothing will settle");
  return outcome.value;
}

// What the standard library leaves to a JavaScript host. plugin build puts these in the place of the globals.

import { Date as StandardDate } from "date";
import { nanoseconds, now, debug as write } from "./engine";

const MONOTONIC = 1;
const timers = new Map<string, f64>();

/** Writes to the engine's log, which --log-level debug shows. */
export namespace console {
  export function log(message: string = ""): void {
    write(message);
  }

  export function debug(message: string = ""): void {
    write(message);
  }

  export function info(message: string = ""): void {
    write(message);
  }

  export function warn(message: string = ""): void {
    write(message);
  }

  export function error(message: string = ""): void {
    write(message);
  }

  export function assert<T>(condition: T, message: string = ""): void {
    if (!condition) write(`Assertion failed: ${message}`);
  }

  export function time(label: string = "default"): void {
    timers.set(label, performance.now());
  }

  export function timeLog(label: string = "default"): void {
    write(timers.has(label) ? `${label}: ${performance.now() - timers.get(label)} ms` : `there is no timer ${label}`);
  }

  export function timeEnd(label: string = "default"): void {
    timeLog(label);
    timers.delete(label);
  }
}

export namespace performance {
  export function now(): f64 {
    return f64(nanoseconds(MONOTONIC)) / 1e6;
  }
}

// biome-ignore lint/suspicious/noShadowRestrictedNames: it takes that global's place
export class Date extends StandardDate {
  static now(): i64 {
    return now();
  }

  static UTC(
    year: i32,
    month: i32 = 0,
    day: i32 = 1,
    hour: i32 = 0,
    minute: i32 = 0,
    second: i32 = 0,
    millisecond: i32 = 0,
  ): i64 {
    return StandardDate.UTC(year, month, day, hour, minute, second, millisecond);
  }

  static parse(text: string): Date {
    return Date.fromString(text);
  }

  static fromString(text: string): Date {
    return new Date(StandardDate.fromString(text).getTime());
  }
}

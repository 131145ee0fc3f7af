// The plugins that a program has, and their options.

import { fail } from "./errors";
import { glue, type Kind } from "./glue";
import type { Dict } from "./values";

/** The names of the manifest's plugins of a kind. manifest.d.ts has them. */
export type Name<K extends Kind> = keyof PlaywardenManifest[K] & string;

/** The options of a plugin, which the engine has checked and converted: Options<"module", "hello">. */
export type Options<K extends Kind, N extends Name<K>> = PlaywardenManifest[K][N];

const registered = new Map<string, unknown>();

export function register(kind: Kind, name: string, run: unknown): void {
  if (typeof run !== "function") throw new TypeError(`the ${kind} ${name} is not a function`);
  if (registered.has(`${kind} ${name}`)) throw new Error(`the ${kind} ${name} is registered twice`);
  registered.set(`${kind} ${name}`, run);
}

export function find<F>(kind: Kind, name: string): F {
  const run = registered.get(`${kind} ${name}`);
  return (run as F) ?? fail(`the manifest names ${name}, but no ${kind} is registered under that name`);
}

/** For options that hold an integer beyond 2^53, whose they are, and those integers. */
const guarded = new WeakMap<object, { plugin: string; integers: Dict }>();

/** Makes it an error to read an integer option as a number if that would round it. */
export function guardIntegers(kind: Kind, plugin: string, options: Dict): Dict {
  for (const name of glue.integerOptions[`${kind} ${plugin}`] ?? []) {
    const value = options[name];
    if (typeof value !== "bigint") continue;
    guarded.set(options, { plugin, integers: { ...guarded.get(options)?.integers, [name]: value } });
    Object.defineProperty(options, name, {
      get(): never {
        throw new RangeError(`the option ${name} of ${plugin} is ${value}, which is too large for a number`);
      },
    });
  }
  return options;
}

/** Returns an integer option that may lie beyond 2^53. As in each SDK, one beyond 64 bits is an error. */
export function int64<T extends object>(options: T, name: keyof T & string): bigint {
  const large = guarded.get(options);
  const value = BigInt((large?.integers[name] ?? options[name]) as number | bigint);
  if (BigInt.asIntN(64, value) === value) return value;
  throw new RangeError(`the option ${name} of ${large?.plugin ?? "the plugin"} is ${value}, which is beyond 64 bits`);
}

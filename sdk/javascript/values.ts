// Ansible's values in JavaScript, which has one kind of number, and moves keys such as "80" to the front of an object.
//
// An integer beyond 2^53 is a bigint. A dictionary that comes from the engine keeps its keys in order, also when it is
// changed. A float such as 1.0 stays one as long as it stays where it was found. A copy, as by {...dict}, is plain
// JavaScript again: use orderedDict or a Map, and float.

/** Only functions get Uint8Array and Map: the first for bytes, the second for keys that no object can have. */
export type Value = null | boolean | number | bigint | string | Uint8Array | Value[] | Dict | Map<Value, Value>;

export interface Dict {
  [key: string]: Value;
}

/** Reports whether a value is a dictionary. A date is one too, such as {"!date": "2024-02-29"}. */
export function isDict(value: unknown): value is Dict {
  if (typeof value !== "object" || value === null) return false;
  return !(Array.isArray(value) || value instanceof Map || value instanceof Uint8Array);
}

export class Float {
  constructor(readonly value: number) {}

  valueOf(): number {
    return this.value;
  }
}

/** Makes a number in a result a float, even if it is whole. To make one an integer, use BigInt. */
export function float(value: number): Float {
  return new Float(Number(value));
}

/** For each list or dictionary, the whole numbers in it that came as floats, by key, or by index as a string. */
export const wholeFloats = new WeakMap<object, Map<unknown, number>>();

/** For each dictionary, the keys that came as integers, by their text. */
export const integerKeys = new WeakMap<object, Map<string, number | bigint>>();

/** Notes that a container's item is a float, though it looks like an integer. */
export function noteFloat(container: object, key: unknown, value: number): void {
  const floats = wholeFloats.get(container) ?? new Map<unknown, number>();
  wholeFloats.set(container, floats.set(key, value));
}

/** Returns a container's item, as a Float if it is still the float that was noted there. */
export function restoreFloat(container: object, key: unknown, item: unknown): unknown {
  return typeof item === "number" && wholeFloats.get(container)?.get(key) === item ? new Float(item) : item;
}

/** Returns an object whose keys stay in the order in which they were added, even those that look like numbers. */
export function orderedDict<T = Value>(entries: Iterable<readonly [string, T]> = []): Record<string, T> {
  const list = [...entries];
  const keys = new Set<string | symbol>(list.map(([key]) => String(key)));
  return new Proxy(Object.fromEntries(list), {
    ownKeys: () => [...keys],
    defineProperty(target, key, descriptor): boolean {
      const defined = Reflect.defineProperty(target, key, descriptor);
      if (defined) keys.add(key);
      return defined;
    },
    deleteProperty(target, key): boolean {
      const deleted = Reflect.deleteProperty(target, key);
      if (deleted) keys.delete(key);
      return deleted;
    },
  });
}

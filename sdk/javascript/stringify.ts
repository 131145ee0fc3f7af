// Writes the values that values.ts describes as JSON.

import { toBase64, toText } from "./text";
import { Float, integerKeys, orderedDict, restoreFloat } from "./values";

// QuickJS has this, and TypeScript's library for ES2024 does not.
const { rawJSON } = JSON as unknown as { rawJSON(text: string): object };

const plain = replacer(false);
const tagged = replacer(true);

/** Is JSON.stringify for what parse returns, and for Map and Set. With an indent, each item is on a line of its own. */
export function stringify(value: unknown, indent: number = 0): string {
  return JSON.stringify(value, plain, indent) ?? "null";
}

/** Writes a function's output, with the ABI's tags for what JSON has no form for. */
export function stringifyWithTags(value: unknown): string {
  return JSON.stringify(value, tagged);
}

function replacer(tags: boolean): (this: Record<string, unknown>, key: string, value: unknown) => unknown {
  return function (key, value) {
    switch (typeof value) {
      case "string":
        if (!tags) return value;
        // JSON.stringify has already made a string of a Date.
        if (this[key] instanceof Date) return { "!datetime": value.replace("Z", "+00:00") };
        return value.isWellFormed() ? value : { "!text": toBase64(value) };
      case "number":
        // An integer beyond the safe ones may have been rounded, so it must not pass for an exact one.
        return Number.isSafeInteger(value) && restoreFloat(this, key, value) === value
          ? value
          : writeFloat(value, tags);
      case "bigint":
        return rawJSON(String(value));
      case "object":
        return value === null || Array.isArray(value) ? value : writeObject(value, tags);
      case "function":
      case "symbol":
        throw new TypeError(`a ${typeof value} cannot be passed on as a value`);
      default:
        return value;
    }
  };
}

function writeFloat(value: number, tags: boolean): unknown {
  if (Number.isSafeInteger(value)) return rawJSON(Object.is(value, -0) ? "-0.0" : `${value}.0`);
  if (Number.isInteger(value)) return rawJSON(value.toExponential());
  if (Number.isFinite(value)) return value;
  if (!tags) throw new RangeError(`${value} cannot be written as JSON`);
  return { "!float": Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf" };
}

function writeObject(value: object, tags: boolean): unknown {
  if (Object.getPrototypeOf(value) !== Object.prototype) {
    if (value instanceof Float) return writeFloat(value.value, tags);
    if (value instanceof Map) return writeEntries(value, [...value], tags);
    if (value instanceof Set) return [...value];
    if (value instanceof Error) return String(value);
    if (value instanceof Uint8Array) return tags ? { "!bytes": toBase64(value) } : toText(value);
    // A promise or an iterator would come out as {}.
    const kind = Object.prototype.toString.call(value);
    if (kind !== "[object Object]") throw new TypeError(`${kind} cannot be passed on as a value`);
  }
  const hasOddKeys = tags && (integerKeys.has(value) || !Object.keys(value).join(" ").isWellFormed());
  return hasOddKeys ? writeEntries(value, Object.entries(value), tags) : value;
}

function writeEntries(owner: object, entries: [unknown, unknown][], tags: boolean): unknown {
  const integers = integerKeys.get(owner);
  const pairs = entries
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => [integers?.get(key as string) ?? key, restoreFloat(owner, key, item)]);
  // An object with a tag for its key is meant as that tag, and a Map never is.
  const isPlain = ([key]: unknown[]) => typeof key === "string" && key.isWellFormed() && !key.startsWith("!");
  if (tags && !pairs.every(isPlain)) return { "!pairs": pairs };
  return orderedDict(pairs.map(([key, item]) => [String(key), item]));
}

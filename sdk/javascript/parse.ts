// Reads JSON into the values that values.ts describes. JSON.parse does the work, since a parser in JavaScript would
// take ten times as long.

import { fromBase64, toText } from "./text";
import { type Dict, integerKeys, noteFloat, orderedDict, type Value, wholeFloats } from "./values";

/** Finds all that JSON.parse alone might get wrong: a large integer, a whole float, a key of digits, or a tag. */
const NEEDS_CARE = /\d(?:\d{15}|\.0|[eE][-+]?\d+(?:[\s,\]}]|$)|"\s*:)|"!/;

/**
 * Finds the start of each key of digits, which gets a # in front so that it keeps its place. A key that looks as if it
 * had one gets another. No string's content can match, since only an opening quote is followed by a digit or a #.
 */
const NUMBERED_KEY = /[{,]\s*"(?=#*\d+"\s*:)/g;
const MARKED_KEY = /^#(?=#*\d+$)/;

const NOT_FINITE: Record<string, number> = { nan: Number.NaN, inf: Infinity, "-inf": -Infinity };

/** Is JSON.parse, but keeps large integers, the order of keys, and 1.0. */
export function parse(text: string): Value {
  JSON.parse(text); // A syntax error then has its place in the text as it was given.
  return read(text, false);
}

/** Reads what the engine wrote. Only functions have the ABI's tags. */
export function decode<T>(data: Uint8Array, tags: boolean = false): T {
  return read(toText(data), tags) as T;
}

function read(text: string, tags: boolean): Value {
  if (!NEEDS_CARE.test(text)) return JSON.parse(text);
  const marked = text.replace(NUMBERED_KEY, "$&#");
  const hasMarks = marked.length > text.length;
  return JSON.parse(marked, function (this: object, key: string, value: Value, context?: { source: string }): Value {
    if (typeof value === "number") {
      if (!Number.isInteger(value) && Number.isFinite(value)) return value;
      const digits = context?.source ?? "";
      const isFloat = digits.includes(".") || digits.includes("e") || digits.includes("E");
      if (isFloat) noteFloat(this, hasMarks ? key.replace(MARKED_KEY, "") : key, value);
      return isFloat || Number.isSafeInteger(value) ? value : BigInt(digits);
    }
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    const dict = hasMarks ? unmark(value as Dict) : (value as Dict);
    return tags ? untag(dict) : dict;
  });
}

function unmark(marked: Dict): Dict {
  const entries = Object.entries(marked);
  if (!entries.some(([key]) => key[0] === "#")) return marked;
  const dict = orderedDict(entries.map(([key, item]) => [key.replace(MARKED_KEY, ""), item]));
  const floats = wholeFloats.get(marked);
  if (floats) wholeFloats.set(dict, floats);
  return dict;
}

/** Dates and durations stay as the ABI writes them, since a Date has neither a zone nor microseconds. */
function untag(dict: Dict): Value {
  if ("!bytes" in dict) return fromBase64(dict["!bytes"] as string);
  if ("!text" in dict) return toText(fromBase64(dict["!text"] as string));
  if ("!float" in dict) return NOT_FINITE[dict["!float"] as string];
  return "!pairs" in dict ? fromPairs(dict["!pairs"] as [Value, Value][]) : dict;
}

/** Returns an object if the keys are integers and strings that stay apart as text, and else a Map. */
function fromPairs(pairs: [Value, Value][]): Value {
  const keys = pairs.map(([key]) => key);
  const integers = pairs
    .filter((pair) => !wholeFloats.get(pair)?.has("0"))
    .map(([key]) => key)
    .filter(isInteger);
  const names = keys.filter((key) => typeof key === "string" && !key.startsWith("!"));
  const fits = new Set([...integers, ...names].map(String)).size === keys.length;

  const dict = fits ? orderedDict(pairs.map(([key, item]) => [String(key), item])) : new Map(pairs);
  if (fits) integerKeys.set(dict, new Map(integers.map((key) => [String(key), key])));
  for (const pair of pairs) {
    const float = wholeFloats.get(pair)?.get("1");
    if (float !== undefined) noteFloat(dict, fits ? String(pair[0]) : pair[0], float);
  }
  return dict;
}

function isInteger(value: Value): value is number | bigint {
  return Number.isSafeInteger(value) || typeof value === "bigint";
}

// Finds the author's file and line for a place in the bundle. The format is ECMA-426's.

import { glue } from "./glue";

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/** A place in the bundle, counted from zero, and where it came from. */
interface Frame {
  line: number;
  column: number;
  origin?: string;
}

/** Returns FILE:LINE for the innermost frame of a stack that is the author's own, or failing that, a package's. */
export function authorsLine(stack: string): string | undefined {
  const frames: Frame[] = [...stack.matchAll(/\bbundle:(\d+):(\d+)/g)].map((match) => ({
    line: Number(match[1]) - 1,
    column: Number(match[2]) - 1,
  }));
  findOrigins(frames);
  const origins = frames.map((frame) => frame.origin).filter((origin) => origin && !/^(playwarden\/|<)/.test(origin));
  return origins.find((origin) => !origin?.includes("node_modules/")) ?? origins[0];
}

/** Goes through the map once, since each of its segments is relative to the one before. */
function findOrigins(frames: Frame[]): void {
  const { sources, mappings } = glue.sourceMap;
  const lines = mappings.split(";", Math.max(-1, ...frames.map((frame) => frame.line)) + 1);
  let source = 0;
  let sourceLine = 0;
  lines.forEach((segments, line) => {
    const here = frames.filter((frame) => frame.line === line);
    let column = 0;
    for (const segment of segments.split(",")) {
      const [columns, files, rows] = decode(segment);
      column += columns ?? 0;
      if (files === undefined || rows === undefined) continue;
      source += files;
      sourceLine += rows;
      for (const frame of here) {
        if (!frame.origin || column <= frame.column) frame.origin = `${sources[source]}:${sourceLine + 1}`;
      }
    }
  });
}

const decoded = new Map<string, number[]>();

/** Reads a segment's numbers: five bits a digit, the lowest first, with the sign in the very lowest. Most segments recur. */
function decode(segment: string): number[] {
  const known = decoded.get(segment);
  if (known) return known;
  const numbers: number[] = [];
  let value = 0;
  let shift = 0;
  for (const character of segment) {
    const digit = DIGITS.indexOf(character);
    value |= (digit & 31) << shift;
    shift += 5;
    if (digit < 32) {
      numbers.push(value & 1 ? -(value >> 1) : value >> 1);
      value = 0;
      shift = 0;
    }
  }
  decoded.set(segment, numbers);
  return numbers;
}

// The globals that a plugin has besides the language's own.

import { show } from "./errors";
import { glue } from "./glue";
import { toText } from "./text";

declare global {
  /** Writes to the engine's log, which --log-level debug shows. */
  var console: Record<"log" | "debug" | "info" | "warn" | "error", (...values: unknown[]) => void>;
  var crypto: { getRandomValues<T extends ArrayBufferView>(array: T): T };
  var TextEncoder: typeof Encoder;
  var TextDecoder: typeof Decoder;
  function atob(base64: string): string;
  function btoa(latin1: string): string;
}

function log(...values: unknown[]): void {
  glue.log(glue.encode(`${values.map(show).join(" ")}\n`));
}

function bytesOf(data: ArrayBufferView | ArrayBuffer): Uint8Array {
  if (!ArrayBuffer.isView(data)) return new Uint8Array(data);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

function getRandomValues<T extends ArrayBufferView>(array: T): T {
  glue.random(bytesOf(array));
  return array;
}

class Encoder {
  encode(text: string = ""): Uint8Array {
    return glue.encode(String(text).toWellFormed());
  }
}

/** Knows only UTF-8, and does not stream. */
class Decoder {
  constructor(
    label: string = "utf-8",
    private readonly options: { fatal?: boolean; ignoreBOM?: boolean } = {},
  ) {
    if (!/^utf-?8$/i.test(label)) throw new RangeError(`a plugin's TextDecoder knows only UTF-8, and not ${label}`);
  }

  decode(data: ArrayBufferView | ArrayBuffer = new Uint8Array(), options: { stream?: false } = {}): string {
    if (options.stream) throw new TypeError("a plugin's TextDecoder does not stream");
    const text = toText(bytesOf(data));
    if (this.options.fatal && !text.isWellFormed()) throw new TypeError("the data is not UTF-8");
    return (text.startsWith("\ufeff") && !this.options.ignoreBOM ? text.slice(1) : text).toWellFormed();
  }
}

const randomWords = new Uint32Array(128);
let wordsLeft = 0;

/** QuickJS seeds its own generator before the snapshot, so each call would draw the same numbers. */
function random(): number {
  if (wordsLeft === 0) wordsLeft = getRandomValues(randomWords).length;
  wordsLeft -= 2;
  return ((randomWords[wordsLeft] >>> 11) * 2 ** 32 + randomWords[wordsLeft + 1]) / 2 ** 53;
}

/** Keeps what the top level left unused out of the snapshot. */
export function forgetRandomness(): void {
  wordsLeft = 0;
}

Math.random = random;
Object.assign(globalThis, {
  self: globalThis,
  console: { log, debug: log, info: log, warn: log, error: log },
  crypto: { getRandomValues },
  TextEncoder: Encoder,
  TextDecoder: Decoder,
});

// Text and bytes. As in Python and the ABI, a byte that is not UTF-8 is a lone surrogate from \udc80 to \udcff in a
// string, so a file that is read as text, edited and written keeps it.

import { glue } from "./glue";

/** Bytes, or a string that stands for its UTF-8. */
export type Data = string | Uint8Array;

const ESCAPE = 0xdc00;

/** Returns a string's UTF-8, or bytes as they are. */
export function toBytes(data: Data): Uint8Array {
  if (data instanceof Uint8Array) return data;
  if (typeof data !== "string") throw new TypeError(`expected a string or a Uint8Array, and got ${typeof data}`);
  const bytes = glue.encode(data);
  if (data.isWellFormed()) return bytes;
  // A lone surrogate has become three bytes, of which the first is 0xed and the second at least 0xa0.
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] !== 0xed || bytes[at + 1] < 0xa0) {
      bytes[length++] = bytes[at];
      continue;
    }
    const byte = (0xd000 | ((bytes[at + 1] & 0x3f) << 6) | (bytes[at + 2] & 0x3f)) - ESCAPE;
    if (byte < 0x80 || byte > 0xff) throw new TypeError("a string holds half of a surrogate pair");
    bytes[length++] = byte;
    at += 2;
  }
  return bytes.subarray(0, length);
}

/** Returns bytes as a string, from which toBytes gets the same bytes back. */
export function toText(bytes: Uint8Array): string {
  if (!(bytes instanceof Uint8Array)) throw new TypeError(`expected a Uint8Array, and got ${typeof bytes}`);
  const text = glue.decode(bytes);
  // QuickJS replaces what is invalid, except that it lets surrogates through, which all start with 0xed.
  if (!text.includes("\ufffd") && !bytes.includes(0xed)) return text;
  const parts: string[] = [];
  let start = 0;
  for (let at = 0; at < bytes.length; ) {
    const length = bytes[at] < 0x80 ? 1 : sequenceLength(bytes, at);
    if (length > 0) {
      at += length;
      continue;
    }
    if (start < at) parts.push(glue.decode(bytes.subarray(start, at)));
    parts.push(String.fromCharCode(ESCAPE + bytes[at]));
    at++;
    start = at;
  }
  return parts.join("") + glue.decode(bytes.subarray(start));
}

/** Returns the length of the UTF-8 sequence of several bytes that starts here, or zero if there is none. */
function sequenceLength(bytes: Uint8Array, at: number): number {
  const first = bytes[at];
  if (first < 0xc2 || first > 0xf4) return 0;
  const length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  let point = first & (0x7f >> length);
  for (let i = 1; i < length; i++) {
    if ((bytes[at + i] & 0xc0) !== 0x80) return 0;
    point = (point << 6) | (bytes[at + i] & 0x3f);
  }
  const overlong = (length === 3 && point < 0x800) || (length === 4 && point < 0x10000);
  const surrogate = point >= 0xd800 && point < 0xe000;
  return overlong || surrogate || point > 0x10ffff ? 0 : length;
}

// QuickJS has these, and TypeScript's library for ES2024 does not.
interface Base64 {
  fromBase64(text: string): Uint8Array;
  toBase64(): string;
}

export function fromBase64(text: string): Uint8Array {
  return (Uint8Array as unknown as Base64).fromBase64(text);
}

export function toBase64(data: Data): string {
  return (toBytes(data) as unknown as Base64).toBase64();
}

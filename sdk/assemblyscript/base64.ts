// The encoding of bytes in requests and replies.

const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
const PADDING = 64;

export function encode(buffer: ArrayBuffer): string {
  const data = Uint8Array.wrap(buffer);
  const text = new Uint8Array(((data.length + 2) / 3) * 4);
  for (let at = 0; at < data.length; at += 3) {
    let bits = 0;
    for (let i = at; i < at + 3; i++) bits = (bits << 8) | (i < data.length ? i32(data[i]) : 0);
    for (let i = 0; i < 4; i++) {
      text[(at / 3) * 4 + i] = ALPHABET.charCodeAt(at + i <= data.length ? (bits >> (18 - 6 * i)) & 63 : PADDING);
    }
  }
  return String.UTF8.decode(text.buffer);
}

/** Passes over whatever is not in the alphabet, and the padding. */
export function decode(text: string): ArrayBuffer {
  const digits = new Uint8Array(128).fill(PADDING);
  for (let digit = 0; digit < PADDING; digit++) digits[ALPHABET.charCodeAt(digit)] = digit;
  const data = new Uint8Array(text.length);
  let length = 0;
  for (let i = 0, bits = 0, count = 0; i < text.length; i++) {
    const digit = i32(digits[min(text.charCodeAt(i), 127)]);
    if (digit === PADDING) continue;
    bits = (bits << 6) | digit;
    count += 6;
    if (count >= 8) {
      count -= 8;
      data[length++] = bits >> count;
    }
  }
  return data.buffer.slice(0, length);
}

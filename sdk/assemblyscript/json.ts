// JSON, in which arguments, results, requests and events travel.

import { decode, encode } from "./base64";

export enum Kind {
  Null,
  Bool,
  Number,
  String,
  Array,
  Object,
}

/**
 * A JSON value. `new Json()` is an empty object.
 *
 * The engine leaves out keys that are false, zero or empty. So a missing key is null, and each accessor gives its
 * type's zero for a value of another type: `event.get("task").get("name").str` never throws.
 */
export class Json {
  /** A list's items, or an object's values. */
  readonly items: Json[] = [];
  readonly keys: string[] = [];

  /** The text is a string's own, or else the JSON of a value that has no parts, so that no digit is lost. */
  constructor(
    readonly kind: Kind = Kind.Object,
    private readonly text: string = "null",
  ) {}

  /** Reads valid JSON, such as the engine's. */
  static parse(text: string): Json {
    return new Parser(text).value();
  }

  /** Converts a Json, a bool, a number, a string, an ArrayBuffer (to base64), or an array of any of them. */
  static of<T>(value: T): Json {
    if (value instanceof Json) {
      return value;
    } else if (value instanceof ArrayBuffer) {
      return new Json(Kind.String, encode(value));
    } else if (isString(value)) {
      return new Json(Kind.String, value);
    } else if (isArray(value)) {
      const list = new Json(Kind.Array);
      for (let i = 0; i < value.length; i++) list.items.push(Json.of(value[i]));
      return list;
    } else if (isBoolean(value)) {
      return new Json(Kind.Bool, value ? "true" : "false");
    } else {
      return F64.isFinite(f64(value)) ? new Json(Kind.Number, value.toString()) : new Json(Kind.Null);
    }
  }

  get isNull(): bool {
    return this.kind === Kind.Null;
  }

  get bool(): bool {
    return this.kind === Kind.Bool && this.text === "true";
  }

  /** A whole number that does not fit throws, since any other answer would be wrong. */
  get int(): i64 {
    if (this.kind !== Kind.Number) return 0;
    const text = this.text;
    const number = i64.parse(text);
    const whole = !text.includes(".") && !text.includes("e") && !text.includes("E");
    if (whole && text.length > 18 && number.toString() !== text)
      throw new Error(`the number ${text} does not fit 64 bits`);
    return number;
  }

  get float(): f64 {
    return this.kind === Kind.Number ? f64.parse(this.text) : 0;
  }

  get str(): string {
    return this.kind === Kind.String ? this.text : "";
  }

  /** The bytes of a text in base64, as the keys data, stdout and stderr hold them. */
  get bytes(): ArrayBuffer {
    return decode(this.str);
  }

  get(key: string): Json {
    const at = this.keys.indexOf(key);
    return at < 0 ? new Json(Kind.Null) : this.items[at];
  }

  /** Gives an object's key any value that `Json.of` takes, and returns the object. */
  set<T>(key: string, value: T): Json {
    assert(this.kind === Kind.Object, "only an object has keys");
    const at = this.keys.indexOf(key);
    this.items[at < 0 ? this.keys.push(key) - 1 : at] = Json.of(value);
    return this;
  }

  toString(): string {
    if (this.kind === Kind.String) return quote(this.text);
    if (this.kind < Kind.Array) return this.text;
    const parts: string[] = [];
    for (let i = 0; i < this.items.length; i++) {
      const item: string = this.items[i].toString();
      parts.push(this.kind === Kind.Array ? item : `${quote(this.keys[i])}:${item}`);
    }
    return this.kind === Kind.Array ? `[${parts.join(",")}]` : `{${parts.join(",")}}`;
  }
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const SPACE = 0x20;

function quote(text: string): string {
  const parts: string[] = [];
  let start = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code >= SPACE && code !== QUOTE && code !== BACKSLASH) continue;
    parts.push(`${text.substring(start, i)}\\u${code.toString(16).padStart(4, "0")}`);
    start = i + 1;
  }
  return `"${parts.join("")}${text.substring(start)}"`;
}

class Parser {
  private at: i32 = 0;

  constructor(private readonly text: string) {}

  value(): Json {
    if (this.eat('"')) return new Json(Kind.String, this.string());
    if (this.eat("[")) return this.parts(new Json(Kind.Array), "]");
    if (this.eat("{")) return this.parts(new Json(Kind.Object), "}");
    if (this.eat("null")) return new Json(Kind.Null);
    if (this.eat("true")) return new Json(Kind.Bool, "true");
    if (this.eat("false")) return new Json(Kind.Bool, "false");
    const start = this.at;
    while (this.at < this.text.length && "0123456789+-.eE".includes(this.text.charAt(this.at))) this.at++;
    assert(this.at > start, "this is not JSON");
    return new Json(Kind.Number, this.text.substring(start, this.at));
  }

  /** Passes over white space, and then over the word if it comes next. */
  private eat(word: string): bool {
    while (this.at < this.text.length && this.text.charCodeAt(this.at) <= SPACE) this.at++;
    const found = this.text.startsWith(word, this.at);
    if (found) this.at += word.length;
    return found;
  }

  private parts(whole: Json, end: string): Json {
    while (!this.eat(end)) {
      assert(whole.items.length === 0 || this.eat(","), "this is not JSON");
      if (whole.kind === Kind.Object) {
        whole.keys.push(this.value().str);
        assert(this.eat(":"), "this is not JSON");
      }
      whole.items.push(this.value());
    }
    return whole;
  }

  /** Reads what follows an opening quote. */
  private string(): string {
    const text = this.text;
    const parts: string[] = [];
    let start = this.at;
    while (text.charCodeAt(this.at) !== QUOTE) {
      assert(this.at < text.length, "this is not JSON");
      if (text.charCodeAt(this.at++) !== BACKSLASH) continue;
      parts.push(text.substring(start, this.at - 1));
      const letter = text.charAt(this.at++);
      const control = "bfnrt".indexOf(letter);
      if (letter === "u") {
        this.at += 4;
        parts.push(String.fromCharCode(i32.parse(text.substring(this.at - 4, this.at), 16)));
      } else {
        parts.push(control < 0 ? letter : "\b\f\n\r\t".charAt(control));
      }
      start = this.at;
    }
    parts.push(text.substring(start, this.at++));
    return parts.join("");
  }
}

// Where the SDK meets the Wasm code that "playwarden plugin build" links around the interpreter. Plugins don't use it.

export type Kind = keyof PlaywardenManifest;

/** What the build provides. The methods do not check their arguments' types. */
interface Natives {
  /** The ABI's imports. */
  read(into: Uint8Array): number;
  call(request: Uint8Array): number;
  output(data: Uint8Array): void;
  print(text: Uint8Array, stream: 1 | 2): void;
  stepOrder(a: number, b: number): number;

  /** WASI's standard error, random_get and proc_exit. */
  log(text: Uint8Array): void;
  random(into: Uint8Array): void;
  exit(code: number): never;

  /** UTF-8, which is right only for valid text. */
  encode(text: string): Uint8Array;
  decode(data: Uint8Array): string;
  /** Runs one job of a promise. It returns 1 if it did, 0 if there is none, and -1 if the job threw. */
  runJob(): number;

  sourceMap: { sources: string[]; mappings: string };
  /** The options that the manifest makes integers, under "KIND NAME". */
  integerOptions: Record<string, string[] | undefined>;
}

/** What the SDK provides, besides an entry for each kind. */
export interface Hooks extends Record<Kind, (inputLength: number) => void> {
  /** The top level has run, and the snapshot is about to be taken. */
  ready(): void;
  /** Nothing has caught an exception. */
  crash(error: unknown): never;
  /** The stack is full. */
  overflowed(): never;
  /** A promise was rejected with no handler, or has got one since. */
  rejected(promise: object, reason: unknown, handled: number): void;
}

declare const __playwarden: Natives;

export const glue: Natives = __playwarden;

/** Returns the waiting input or reply. */
export function receive(length: number): Uint8Array {
  const data = new Uint8Array(length);
  glue.read(data);
  return data;
}

// HTTP, for modules, callbacks, lookups and inventory plugins.

import { parse } from "./parse";
import { perform, type Reply } from "./request";
import { type Data, toText } from "./text";
import type { Value } from "./values";

/** The keys of the operation http, of which the commonest are here. */
export interface HttpRequest {
  url: string;
  method?: string;
  headers?: Record<string, string> | { name: string; value: string; once?: boolean }[];
  /** The body. */
  data?: Data;
  user?: string;
  password?: string;
  basic?: boolean;
  timeout_ms?: number;
  redirects?: "safe" | "post" | "all";
  /** A module's request changes nothing, so a plan may make it. */
  looks?: boolean;
  insecure?: boolean;
  ca?: string;
  cert?: string;
  key?: string;
  no_proxy?: boolean;
  decompress?: boolean;
}

interface Head {
  status: number;
  reason?: string;
  url?: string;
  headers?: { name: string; value?: string }[];
  [key: string]: unknown;
}

/** The answer to a request. A status such as 404 is no error. */
export class HttpResponse {
  readonly status: number;
  readonly body: Uint8Array;
  /** The reply's key http. */
  readonly head: Head;

  constructor(reply: Reply) {
    this.head = reply.http as Head;
    this.status = this.head.status;
    this.body = reply.data;
  }

  /** Returns the values of a header, joined by commas. */
  header(name: string): string {
    const named = (this.head.headers ?? []).filter((header) => header.name.toLowerCase() === name.toLowerCase());
    return named.map((header) => header.value).join(", ");
  }

  text(): string {
    return toText(this.body);
  }

  json(): Value {
    return parse(this.text());
  }
}

export function request({ headers = [], ...keys }: HttpRequest): Reply {
  // The engine ignores a key that it does not know, and would send no body.
  if ("body" in keys) throw new TypeError("the body of a request goes under data");
  const list = Array.isArray(headers) ? headers : Object.entries(headers).map(([name, value]) => ({ name, value }));
  return perform("http", { ...keys, headers: list });
}

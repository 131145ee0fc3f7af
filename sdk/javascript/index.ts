// The SDK for JavaScript and TypeScript. Register each plugin of the manifest at the top level of main.js or main.ts:
//
//   import { registerFilter } from "./playwarden";
//
//   registerFilter("shout", (call) => String(call.value).toUpperCase());
//
// The top level runs once, before any call, and can reach nothing outside. A registered function may be async. The
// SDK's own functions are not: each returns when its work is done.

import "./globals";

export { type Callback, type CallbackEvent, registerCallback, type Task } from "./callback";
export { fail, Problem } from "./errors";
export {
  type ControllerCall,
  type FunctionCall,
  type Listing,
  type LookupCall,
  registerFilter,
  registerInventory,
  registerLookup,
  registerTest,
  type ValueCall,
} from "./function";
export type { HttpRequest, HttpResponse } from "./http";
export { type Call, type Diff, type Result, registerModule } from "./module";
export { parse } from "./parse";
export { int64, type Options } from "./registry";
export { type Exit, type FileInfo, type Reply, unlessMissing } from "./request";
export { type Batch, type Host, type Outcome, registerStrategy, type Step } from "./strategy";
export { stringify } from "./stringify";
export { type Data, toBytes, toText } from "./text";
export { type Dict, type Float, float, isDict, orderedDict, type Value } from "./values";

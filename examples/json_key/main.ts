// The module json_key sets one key of a JSON file.

import { fail, isDict, parse, type Result, registerModule, stringify, unlessMissing } from "./playwarden";

registerModule("json_key", (call): Result => {
  const { path, key, value } = call.args;
  const before = unlessMissing(() => call.readText(path)) ?? "";
  // Unlike JSON's own functions, these keep the order of keys, large integers and 1.0.
  const settings = parse(before.trim() || "{}");
  if (!isDict(settings)) fail(`${path} does not hold an object`);

  if (Object.hasOwn(settings, key) && stringify(settings[key]) === stringify(value)) {
    return { changed: call.setAttributes(path) };
  }
  settings[key] = value;
  const after = `${stringify(settings, 2)}\n`;
  return { changed: call.putFile(path, after), diff: { before, after } };
});

import { option, print, printError, registerCallback, save, send } from "./playwarden/callback";
import { debug, now } from "./playwarden/engine";
import {
  FunctionCall,
  Listing,
  registerFilter,
  registerInventory,
  registerLookup,
  registerTest,
} from "./playwarden/function";
import { Json } from "./playwarden/json";
import { Call, registerModule } from "./playwarden/module";
import { Batch, registerStrategy, State, stepName, stepTags } from "./playwarden/strategy";

export { playwarden_callback_v1 } from "./playwarden/callback";
export {
  playwarden_filter_v1,
  playwarden_inventory_v1,
  playwarden_lookup_v1,
  playwarden_test_v1,
} from "./playwarden/function";
export { playwarden_module_v1 } from "./playwarden/module";
export { playwarden_strategy_v1 } from "./playwarden/strategy";

let calls = 0;

registerModule("probe", (call: Call): void => {
  const text = call.args.get("text").str;
  call.result
    .set("value", call.args.get("value"))
    .set("text", text)
    .set("bytes", String.UTF8.byteLength(text))
    .set("next", call.args.get("count").int + 1)
    .set("half", call.args.get("ratio").float / 2)
    .set("not_flag", !call.args.get("flag").bool)
    .set("family", call.facts.get("os_family").str)
    .set("check", call.check)
    .set("diffing", call.diff)
    .set("calls", ++calls)
    .set("ansible_facts", new Json().set("probed", true))
    .set("warnings", ["first", "second"]);
});

registerModule("probe_move", (call: Call): void => {
  const src = call.args.get("src").str;
  const dest = call.args.get("dest").str;
  const data = call.readFile(src);
  if (call.recover("not_found")) {
    if (call.stat(dest).get("type").str === "absent") call.fail("neither file is there");
    return;
  }
  call.result.set("changed", true).set("diff", new Json().set("before", src).set("after", dest));
  if (call.check) return;
  call.writeFile(dest, data, 0o640);
  const file = call.stat(dest);
  call.result.set("mode", file.get("mode").int).set("size", file.get("size").int);
  call.remove(src);
});

registerModule("probe_run", (call: Call): void => {
  const exit = call.run(call.args.get("argv").items.map<string>((word: Json) => word.str));
  call.result.set("code", exit.code);
  call.result.set("out", String.UTF8.decode(exit.stdout)).set("err", String.UTF8.decode(exit.stderr));
  if (exit.code !== 0) call.fail("the program failed");
});

function read(path: string): Json {
  return new Json().set("read", new Json().set("path", path));
}

registerModule("probe_batch", (call: Call): void => {
  const replies = call.batch([read("first").set("try", true), read("second"), read("third")]);
  const codes = replies.map<string>((reply: Json) => reply.get("error").get("code").str);
  call.result.set("codes", codes);
});

registerModule("probe_crash", (_call: Call): void => {
  throw new Error("out of ideas");
});

registerStrategy("probe_waves", (batch: Batch): void => {
  if (batch.running === 0) batch.wave(batch.earliest());
});

registerStrategy("probe_window", (batch: Batch): void => {
  for (let i = 0; i < batch.moved.length; i++) {
    const host = batch.moved[i];
    if (host.name === batch.options.get("probe_window_refuse").str) batch.fail(`refused ${host.name}`);
    else if (host.entered && host.state === State.Waiting) batch.start(host);
  }
  while (batch.inside < batch.forks) {
    const host = batch.nextOutside();
    if (!host) break;
    if (batch.pastFailureLimit) batch.decline(host);
    else batch.start(host);
  }
});

let results = 0;

registerCallback("probe_journal", (event: Json): void => {
  const type = event.get("type").str;
  if (type === "result") {
    results++;
    const status = event.get("status").str;
    const msg = event.get("result").get("msg");
    const head = `${option("prefix").str} ${event.get("time").int} ${event.get("host").str} ${status}`;
    const line = `${head} ${event.get("task").get("name").str}:${msg.isNull ? "" : " "}${msg.str}\n`;
    if (status === "failed") printError(line);
    else print(line);
  } else if (type === "recap") {
    const hosts = event.get("recap").get("hosts").items;
    for (let i = 0; i < hosts.length; i++) print(`${hosts[i].get("host").str}=${hosts[i].get("ok").int}\n`);
  } else if (type === "run_end") {
    const problem = save("folder", "count", String.UTF8.encode(results.toString()));
    if (problem) print(`not saved: ${problem.code}\n`);
    else save("folder", "count", String.UTF8.encode(" results"), true);
  }
});

registerStrategy("probe_fleet", (batch: Batch): void => {
  for (let i = 0; i < batch.moved.length; i++) {
    const host = batch.moved[i];
    if (host.state !== State.Waiting) continue;
    const words = [host.name, `rack=${host.variables.get("rack").str}`, "in"].concat(host.groups);
    words.push(`at ${stepName(host.step)}`);
    batch.notice(words.concat(stepTags(host.step)).join(" "));
    batch.setTimer(host.index, u32(host.variables.get("delay").int));
  }
  for (let i = 0; i < batch.rung.length; i++) {
    const host = batch.hosts[batch.rung[i]];
    if (host.state === State.Waiting) batch.start(host);
  }
});

registerCallback("probe_hook", (event: Json): void => {
  const task = event.get("task");
  if (task.get("tags").items.length === 0) return;
  const tag = String.UTF8.encode(task.get("tags").items[0].str);
  send("PUT", "https://hooks.example/task", new Json().set("X-Task", task.get("name")), tag);
  save("file", "", tag, false, 0o640);
});

// A draw while the program sets itself up must not fix those of the calls.
Math.random();

registerModule("probe_helpers", (call: Call): void => {
  const start = Date.now();
  console.log("about to sleep");
  debug("for 20 ms");
  call.sleep(20);
  call.result
    .set(
      "slept",
      start > 1_000_000_000_000 && now() - start >= 15 && Date.parse(new Date(start).toISOString()).getTime() === start,
    )
    .set("ping", call.handOver("ping", new Json().set("data", call.args.get("data"))).get("ping"))
    .set("random", Math.random());
});

registerModule("probe_place", (call: Call): void => {
  const path = call.args.get("dest_path").str;
  const response = call.http(new Json().set("url", call.args.get("url")));
  const changed = response.body.byteLength === 0 ? call.setAttributes(path) : call.putFile(path, response.body);
  call.result.set("changed", changed).set("status", response.status).set("bits", call.stat(path).get("mode"));
});

registerFilter("probe_same", (call: FunctionCall): Json => call.value);

registerFilter("probe_repeat", (call: FunctionCall): Json => {
  const times = i32(call.args.get("times").int);
  if (times < 0) call.fail("times is negative");
  if (times === 0) call.warnings.push("nothing is left");
  return Json.of(call.value.str.repeat(max(times, 0)) + call.args.get("tail").str);
});

registerFilter("probe_count", (): Json => Json.of(++calls));

registerTest("probe_longer", (call: FunctionCall): bool => {
  return String.UTF8.byteLength(call.value.str) > call.args.get("than").int;
});

registerLookup("probe_files", (call: FunctionCall): Json[] => {
  const texts: Json[] = [];
  call.secret = call.args.get("hide").bool;
  for (let i = 0; i < call.terms.length; i++) {
    const data = call.readFile(call.terms[i].str);
    texts.push(Json.of(call.recover("not_found") ? "-" : String.UTF8.decode(data)));
  }
  return texts;
});

registerLookup("probe_post", (call: FunctionCall): Json[] => {
  const answers: Json[] = [];
  const header = new Json().set("name", "X-Token").set("value", call.args.get("token"));
  const keys = new Json().set("url", call.args.get("url")).set("method", "POST").set("headers", [header]);
  call.sleep(1);
  for (let i = 0; i < call.terms.length; i++) {
    const response = call.http(keys.set("data", String.UTF8.encode(call.terms[i].str)));
    answers.push(Json.of(`${response.status} ${response.header("Content-Type")} ${String.UTF8.decode(response.body)}`));
  }
  return answers;
});

registerInventory("probe_hosts", (call: FunctionCall, listing: Listing): void => {
  const count = call.args.get("count").int;
  if (count === 0) call.fail("there are no hosts");
  for (let n: i64 = 1; n <= count; n++) listing.addHost(`h${n}`, ["probed"], new Json().set("number", n));
  listing.addGroup("outer", ["probed"], new Json().set("zone", "é"));
});

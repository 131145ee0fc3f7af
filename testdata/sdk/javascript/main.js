import {
  fail,
  int64,
  Problem,
  registerCallback,
  registerFilter,
  registerInventory,
  registerLookup,
  registerModule,
  registerStrategy,
  registerTest,
  toBytes,
  unlessMissing,
} from "./playwarden";

let calls = 0;

registerModule("probe", ({ args, facts, check, diff }) => ({
  value: args.value ?? null,
  text: args.text,
  bytes: toBytes(args.text).length,
  next: int64(args, "count") + 1n,
  half: args.ratio / 2,
  not_flag: !args.flag,
  family: facts.os_family ?? "",
  check,
  diffing: diff,
  calls: ++calls,
  ansible_facts: { probed: true },
  warnings: ["first", "second"],
}));

registerModule("probe_move", (call) => {
  const { src, dest } = call.args;
  const data = unlessMissing(() => call.readFile(src));
  if (!data) {
    if (call.stat(dest).type === "absent") fail("neither file is there");
    return {};
  }
  const change = { changed: true, diff: { before: src, after: dest } };
  if (call.check) return change;
  call.writeFile(dest, data, 0o640);
  const { mode, size = 0 } = call.stat(dest);
  call.remove(src);
  return { ...change, mode, size };
});

registerModule("probe_run", (call) => {
  const { code, stdout, stderr } = call.run(call.args.argv);
  Object.assign(call.result, { code, out: stdout, err: stderr });
  if (code !== 0) fail("the program failed");
});

registerModule("probe_batch", (call) => {
  const replies = call.batch([
    { try: true, read: { path: "first" } },
    { read: { path: "second" } },
    { read: { path: "third" } },
  ]);
  return { codes: replies.map((reply) => reply.error?.code ?? "") };
});

registerModule("probe_crash", () => {
  throw new Error("out of ideas");
});

// A draw while the program sets itself up must not fix those of the calls.
Math.random();

registerModule("probe_helpers", async (call) => {
  const start = Date.now();
  console.log("about to sleep");
  call.sleep(await Promise.resolve(20));
  return {
    slept: start > 1e12 && Date.now() - start >= 15,
    ping: call.handOver("ping", { data: call.args.data }).ping,
    random: Math.random(),
  };
});

registerModule("probe_place", (call) => {
  const path = call.args.dest_path;
  const response = call.http({ url: call.args.url });
  const changed = response.body.length === 0 ? call.setAttributes(path) : call.putFile(path, response.body);
  return { changed, status: response.status, bits: call.stat(path).mode };
});

registerStrategy("probe_waves", (batch) => {
  if (batch.running === 0) batch.wave(batch.earliest());
});

registerStrategy("probe_window", (batch) => {
  for (const host of batch.moved) {
    if (host.name === batch.options.probe_window_refuse) fail(`refused ${host.name}`);
    if (host.entered && host.state === "waiting") batch.start(host);
  }
  while (batch.inside < batch.forks) {
    const host = batch.nextOutside();
    if (!host) break;
    if (batch.pastFailureLimit) batch.decline(host);
    else batch.start(host);
  }
});

registerStrategy("probe_fleet", (batch) => {
  for (const host of batch.moved.filter((host) => host.state === "waiting")) {
    const { rack = "", delay = 0 } = host.variables;
    batch.notice([host.name, `rack=${rack}`, "in", ...host.groups, "at", host.step.name, ...host.step.tags].join(" "));
    batch.setTimer(host.index, Number(delay));
  }
  for (const id of batch.rung) {
    if (batch.hosts[id].state === "waiting") batch.start(batch.hosts[id]);
  }
});

let results = 0;

registerCallback("probe_journal", (event, callback) => {
  if (event.type === "result") {
    results++;
    const msg = event.result?.msg === undefined ? "" : ` ${event.result.msg}`;
    const line = `${callback.options.prefix} ${event.time} ${event.host} ${event.status} ${event.task?.name}:${msg}\n`;
    if (event.status === "failed") callback.printError(line);
    else callback.print(line);
  } else if (event.type === "recap") {
    for (const { host, ok = 0 } of event.recap?.hosts ?? []) callback.print(`${host}=${ok}\n`);
  } else if (event.type === "run_end") {
    try {
      callback.save("folder", String(results), { name: "count" });
      callback.save("folder", " results", { name: "count", append: true });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      callback.print(`not saved: ${error.code}\n`);
    }
  }
});

registerCallback("probe_hook", (event, callback) => {
  const { name = "", tags = [] } = event.task ?? {};
  if (tags.length === 0) return;
  callback.send({ method: "PUT", url: "https://hooks.example/task", headers: { "X-Task": name }, data: tags[0] });
  callback.save("file", tags[0], { mode: 0o640 });
});

registerFilter("probe_same", (call) => call.value);

registerFilter("probe_repeat", ({ value, args, warnings }) => {
  if (args.times < 0) fail("times is negative");
  if (args.times === 0) warnings.push("nothing is left");
  return String(value).repeat(args.times) + args.tail;
});

registerFilter("probe_count", () => ++calls);

registerTest("probe_longer", ({ value, args }) => toBytes(String(value)).length > args.than);

registerLookup("probe_files", (call) => {
  call.secret = call.args.hide;
  return call.terms.map((term) => unlessMissing(() => call.readText(String(term))) ?? "-");
});

registerLookup("probe_post", (call) => {
  const { url, token } = call.args;
  call.sleep(1);
  return call.terms.map((term) => {
    const response = call.http({ url, method: "POST", headers: { "X-Token": token }, data: String(term) });
    return `${response.status} ${response.header("Content-Type")} ${response.text()}`;
  });
});

registerInventory("probe_hosts", (call, listing) => {
  if (call.args.count === 0) fail("there are no hosts");
  for (let number = 1; number <= call.args.count; number++) listing.addHost(`h${number}`, ["probed"], { number });
  listing.addGroup("outer", ["probed"], { zone: "é" });
});

#[macro_use]
extern crate playwarden;

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use playwarden::function::{self, Listing};
use playwarden::module::{Call, Report};
use playwarden::strategy::{Batch, State};
use playwarden::{callback, object, Result, Value};

static CALLS: AtomicU32 = AtomicU32::new(0);

fn probe(call: &Call, report: &mut Report) -> Result {
    let (args, text) = (&call.args, call.args["text"].str());
    report.set("value", &args["value"]).set("text", text).set("bytes", text.len());
    report.set("next", args["count"].int() + 1).set("half", args["ratio"].float() / 2.0);
    report.set("not_flag", !args["flag"].bool()).set("family", call.facts["os_family"].str());
    report.set("check", call.check).set("diffing", call.diff).set("calls", CALLS.fetch_add(1, Ordering::Relaxed) + 1);
    report.fact("probed", true).warn("first").warn("second");
    Ok(())
}

fn move_file(call: &Call, report: &mut Report) -> Result {
    let (src, dest) = (call.args["src"].str(), call.args["dest"].str());
    let data = match call.read_file(src) {
        Err(error) if error.code == "not_found" => {
            let absent = call.stat(dest)?["type"].str() == "absent";
            return if absent { Err("neither file is there".into()) } else { Ok(()) };
        }
        data => data?,
    };
    report.changed().diff(src, dest);
    if call.check {
        return Ok(());
    }
    call.write_file(dest, &data, Some(0o640))?;
    let file = call.stat(dest)?;
    report.set("mode", file["mode"].int()).set("size", file["size"].int());
    call.remove(src)
}

fn run(call: &Call, report: &mut Report) -> Result {
    let argv: Vec<_> = call.args["argv"].items().iter().map(Value::str).collect();
    let exit = call.run(&argv)?;
    report.set("code", exit.code).set("out", String::from_utf8_lossy(&exit.stdout));
    report.set("err", String::from_utf8_lossy(&exit.stderr));
    if exit.code != 0 {
        return Err("the program failed".into());
    }
    Ok(())
}

fn batch(call: &Call, report: &mut Report) -> Result {
    let read = |path: &str, is_try: bool| object! { "try" => is_try, "read" => object! { "path" => path } };
    let replies = call.batch(vec![read("first", true), read("second", false), read("third", false)]);
    report.set("codes", Value::from_iter(replies.iter().map(|reply| reply["error"]["code"].str())));
    Ok(())
}

fn waves(batch: &mut Batch) -> Result {
    if batch.running() == 0 {
        batch.wave(&batch.earliest());
    }
    Ok(())
}

fn window(batch: &mut Batch) -> Result {
    for index in batch.moved() {
        let host = &batch.hosts()[index];
        if host.name == batch.option("probe_window_refuse").str() {
            return Err(format!("refused {}", host.name).into());
        } else if host.entered && host.state == State::Waiting {
            batch.start(index);
        }
    }
    while let Some(index) = batch.next_outside().filter(|_| batch.inside() < batch.forks()) {
        if batch.past_failure_limit() {
            batch.decline(index);
        } else {
            batch.start(index);
        }
    }
    Ok(())
}

fn journal(run: &Value) -> impl FnMut(&Value) -> Result {
    let prefix = run["options"]["prefix"].str().to_owned();
    let mut results = 0;
    move |event| {
        match event["type"].str() {
            "result" => {
                results += 1;
                let (host, status, task) = (event["host"].str(), event["status"].str(), event["task"]["name"].str());
                let mut line = format!("{prefix} {} {host} {status} {task}:", event["time"].int());
                if let Value::String(msg) = &event["result"]["msg"] {
                    line = line + " " + msg;
                }
                let print = if status == "failed" { callback::eprint } else { callback::print };
                print(&(line + "\n"));
            }
            "recap" => {
                for host in event["recap"]["hosts"].items() {
                    callback::print(&format!("{}={}\n", host["host"].str(), host["ok"].int()));
                }
            }
            "run_end" => {
                let saved = callback::save("folder", Some("count"), results.to_string().as_bytes());
                if let Err(error) = saved.and_then(|()| callback::append("folder", Some("count"), b" results")) {
                    callback::print(&format!("not saved: {}\n", error.code));
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn fleet(batch: &mut Batch) -> Result {
    for index in batch.moved() {
        let host = &batch.hosts()[index];
        if host.state != State::Waiting {
            continue;
        }
        let each = |words: &[String]| words.iter().flat_map(|word| [" ", word]).collect::<String>();
        let (groups, tags) = (each(&host.groups), each(batch.step_tags(host.step)));
        let (rack, delay) = (host.variables["rack"].str(), host.variables["delay"].int());
        let line = format!("{} rack={rack} in{groups} at {}{tags}", host.name, batch.step_name(host.step));
        batch.notice(&line);
        batch.set_timer(index as u32, Duration::from_millis(delay as u64));
    }
    for id in batch.rung() {
        if batch.hosts()[id as usize].state == State::Waiting {
            batch.start(id as usize);
        }
    }
    Ok(())
}

fn hook(_run: &Value) -> impl FnMut(&Value) -> Result {
    |event| {
        let Some(tag) = event["task"]["tags"].items().first() else { return Ok(()) };
        let headers = [("X-Task", event["task"]["name"].str())];
        callback::send("PUT", "https://hooks.example/task", &headers, tag.str().as_bytes())?;
        callback::save_with_mode("file", None, tag.str().as_bytes(), 0o640)
    }
}

fn helpers(call: &Call, report: &mut Report) -> Result {
    let start = playwarden::now();
    println!("about to {}", dbg!("sleep"));
    eprintln!("for 20 ms");
    call.sleep(Duration::from_millis(20))?;
    report.set("slept", start.as_secs() > 1_000_000_000 && (playwarden::now() - start).as_millis() >= 15);
    report.set("ping", &call.hand_over("ping", object! { "data" => &call.args["data"] })?["ping"]);
    report.set("random", RandomState::new().hash_one(0)).set("secret", playwarden::random());
    Ok(())
}

fn place(call: &Call, report: &mut Report) -> Result {
    let path = call.args["dest_path"].str();
    let response = call.http(object! { "url" => &call.args["url"] })?;
    let changed =
        if response.body.is_empty() { call.set_attributes(path)? } else { call.put_file(path, &response.body)? };
    report.set("changed", changed).set("status", response.status).set("bits", &call.stat(path)?["mode"]);
    Ok(())
}

fn repeat(call: &function::Call) -> Result<Value> {
    let times = usize::try_from(call.args["times"].int()).map_err(|_| "times is negative")?;
    if times == 0 {
        call.warn("nothing is left");
    }
    Ok((call.value.str().repeat(times) + call.args["tail"].str()).into())
}

fn files(call: &function::Call) -> Result<Vec<Value>> {
    if call.args["hide"].bool() {
        call.secret();
    }
    let read = |path: &Value| match call.read_file(path.str()) {
        Err(error) if error.code == "not_found" => Ok("-".into()),
        data => Ok(String::from_utf8_lossy(&data?).into()),
    };
    call.terms.iter().map(read).collect()
}

fn post(call: &function::Call) -> Result<Vec<Value>> {
    call.sleep(Duration::from_millis(1))?;
    let send = |term: &Value| {
        let response = call.http(object! {
            "url" => &call.args["url"],
            "method" => "POST",
            "data" => Value::from_bytes(term.str().as_bytes()),
            "headers" => vec![object! { "name" => "X-Token", "value" => &call.args["token"] }],
        })?;
        let body = String::from_utf8_lossy(&response.body);
        Ok(format!("{} {} {body}", response.status, response.header("Content-Type")).into())
    };
    call.terms.iter().map(send).collect()
}

fn hosts(call: &function::Call) -> Result<Listing> {
    let mut listing = Listing::default();
    if call.args["count"].int() == 0 {
        return Err("there are no hosts".into());
    }
    for n in 1..=call.args["count"].int() {
        listing.add_host(&format!("h{n}"), &["probed"], object! { "number" => n });
    }
    listing.add_group("outer", &["probed"], object! { "zone" => "é" });
    Ok(listing)
}

playwarden::filters! {
    "probe_same" => |call| Ok(call.value.clone()),
    "probe_repeat" => repeat,
    "probe_count" => |_| Ok((CALLS.fetch_add(1, Ordering::Relaxed) + 1).into()),
}
playwarden::tests! { "probe_longer" => |call| Ok(call.value.str().len() as i64 > call.args["than"].int()) }
playwarden::lookups! { "probe_files" => files, "probe_post" => post }
playwarden::inventories! { "probe_hosts" => hosts }
playwarden::modules! {
    "probe_place" => place,
    "probe_helpers" => helpers,
    "probe" => probe,
    "probe_move" => move_file,
    "probe_run" => run,
    "probe_batch" => batch,
    "probe_crash" => |_, _| panic!("out of ideas"),
}
playwarden::strategies! { "probe_waves" => waves, "probe_window" => window, "probe_fleet" => fleet }
playwarden::callbacks! { "probe_journal" => journal, "probe_hook" => hook }

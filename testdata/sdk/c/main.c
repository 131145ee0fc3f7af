#include "playwarden/playwarden.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool probe(pw_call *call) {
    static int calls;
    pw_json *result = &call->result;
    pw_bytes text = pw_as_text(pw_get(call->args, "text"));
    pw_set(result, "value", pw_get(call->args, "value"));
    pw_set(result, "text", pw_text(text));
    pw_set(result, "bytes", pw_int(text.length));
    pw_set(result, "next", pw_int(pw_as_int(pw_get(call->args, "count")) + 1));
    pw_set(result, "half", pw_float(pw_as_float(pw_get(call->args, "ratio")) / 2));
    pw_set(result, "not_flag", pw_bool(!pw_as_bool(pw_get(call->args, "flag"))));
    pw_set(result, "family", pw_str(pw_as_str(pw_get(call->facts, "os_family"))));
    pw_set(result, "check", pw_bool(call->check));
    pw_set(result, "diffing", pw_bool(call->diff));
    pw_set(result, "calls", pw_int(++calls));
    pw_fact(call, "probed", pw_bool(true));
    pw_warn(call, "first");
    pw_warn(call, "second");
    return true;
}

static bool move(pw_call *call) {
    const char *src = pw_as_str(pw_get(call->args, "src")), *dest = pw_as_str(pw_get(call->args, "dest"));
    pw_bytes data;
    pw_json file;
    if (!pw_read_file(call, src, &data)) {
        return strcmp(call->error.code, "not_found") == 0 && pw_stat(call, dest, &file) &&
               (!pw_is(pw_get(file, "type"), "absent") || pw_fail(call, "neither file is there"));
    }
    pw_set(&call->result, "changed", pw_bool(true));
    pw_diff(call, pw_str(src), pw_str(dest));
    if (call->check) {
        return true;
    }
    if (!pw_write_file(call, dest, data, 0640) || !pw_stat(call, dest, &file)) {
        return false;
    }
    pw_set(&call->result, "mode", pw_get(file, "mode"));
    pw_set(&call->result, "size", pw_int(pw_as_int(pw_get(file, "size"))));
    return pw_remove(call, src);
}

static bool run(pw_call *call) {
    pw_json words = pw_get(call->args, "argv");
    const char **argv = pw_alloc(words.length * sizeof *argv), **last = argv;
    for (pw_json word; pw_next(&words, &word);) {
        *last++ = pw_as_str(word);
    }
    pw_exit exit;
    if (!pw_run(call, argv, &exit)) {
        return false;
    }
    pw_set(&call->result, "code", pw_int(exit.code));
    pw_set(&call->result, "out", pw_text(exit.out));
    pw_set(&call->result, "err", pw_text(exit.err));
    return exit.code == 0 || pw_fail(call, "the program failed");
}

static bool batch(pw_call *call) {
    const char *paths[] = {"first", "second", "third"};
    pw_json ops = {0}, codes = {0};
    for (int i = 0; i < 3; i++) {
        pw_json op = pw_object("read", pw_object("path", pw_str(paths[i])));
        pw_set(&op, "try", pw_bool(i == 0));
        pw_push(&ops, op);
    }
    for (pw_json replies = pw_request(ops), reply; pw_next(&replies, &reply);) {
        pw_push(&codes, pw_str(pw_as_str(pw_get(pw_get(reply, "error"), "code"))));
    }
    pw_set(&call->result, "codes", codes);
    return true;
}

static bool crash(pw_call *call) {
    (void)call;
    pw_panic("out of ideas");
}

static void waves(const pw_batch *batch) {
    if (batch->running == 0) {
        pw_wave(pw_earliest());
    }
}

static void window(const pw_batch *batch) {
    for (size_t i = 0; i < batch->moved.count; i++) {
        pw_host *host = batch->moved.items[i];
        if (pw_is(pw_get(batch->options, "probe_window_refuse"), host->name)) {
            pw_give_up(pw_format("refused %s", host->name));
        } else if (host->entered && host->state == PW_WAITING) {
            pw_start(host);
        }
    }
    while (batch->inside < batch->forks && pw_next_outside()) {
        (batch->failed > batch->failure_limit ? pw_decline : pw_start)(pw_next_outside());
    }
}

static void journal(const pw_event *event) {
    static int results;
    pw_json json = event->json;
    if (strcmp(event->type, "result") == 0) {
        results++;
        pw_json status = pw_get(json, "status"), msg = pw_get(pw_get(json, "result"), "msg");
        const char *prefix = pw_as_str(pw_get(pw_get(event->run, "options"), "prefix"));
        const char *host = pw_as_str(pw_get(json, "host")), *task = pw_as_str(pw_get(event->task, "name"));
        char *line =
            pw_format("%s %lld %s %s %s", prefix, pw_as_int(pw_get(json, "time")), host, pw_as_str(status), task);
        (pw_is(status, "failed") ? pw_print_error : pw_print)("%s:%s%s\n", line, msg.length ? " " : "", pw_as_str(msg));
    } else if (strcmp(event->type, "recap") == 0) {
        for (pw_json hosts = pw_get(pw_get(json, "recap"), "hosts"), host; pw_next(&hosts, &host);) {
            pw_print("%s=%lld\n", pw_as_str(pw_get(host, "host")), pw_as_int(pw_get(host, "ok")));
        }
    } else if (strcmp(event->type, "run_end") == 0) {
        const char *count = pw_format("%d", results);
        const pw_error *error = pw_save("folder", "count", (pw_bytes){count, strlen(count)}, false);
        if (error || (error = pw_save("folder", "count", (pw_bytes){" results", 8}, true))) {
            pw_print("not saved: %s\n", error->code);
        }
    }
}

static const char *each(pw_json words) {
    const char *line = "";
    for (pw_json word; pw_next(&words, &word);) {
        line = pw_format("%s %s", line, pw_as_str(word));
    }
    return line;
}

static void fleet(const pw_batch *batch) {
    for (size_t i = 0; i < batch->hosts.count; i++) {
        pw_host *host = batch->hosts.items[i];
        if (host->moved && host->state == PW_WAITING) {
            pw_notice(pw_format("%s rack=%s in%s at %s%s", host->name, pw_as_str(pw_get(host->variables, "rack")),
                                each(host->groups), pw_step_name(host->step), each(pw_step_tags(host->step))));
            pw_set_timer(i, pw_as_int(pw_get(host->variables, "delay")));
        }
    }
    for (size_t i = 0; i < batch->rung.count; i++) {
        pw_host *host = batch->hosts.items[batch->rung.items[i]];
        if (host->state == PW_WAITING) {
            pw_start(host);
        }
    }
}

static void hook(const pw_event *event) {
    pw_json tags = pw_get(event->task, "tags"), tag;
    if (pw_next(&tags, &tag)) {
        pw_send("PUT", "https://hooks.example/task", pw_object("X-Task", pw_get(event->task, "name")), pw_as_text(tag));
        pw_save_with_mode("file", NULL, pw_as_text(tag), false, 0640);
    }
}

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool helpers(pw_call *call) {
    int64_t start = milliseconds();
    pw_json result;
    printf("about to %s\n", "sleep");
    printf("for %d ms\n", 20);
    if (!pw_sleep(call, 20) || !pw_hand_over(call, "ping", pw_object("data", pw_get(call->args, "data")), &result)) {
        return false;
    }
    pw_set(&call->result, "slept", pw_bool(start > 1000000000000 && milliseconds() - start >= 15));
    pw_set(&call->result, "ping", pw_get(result, "ping"));
    pw_set(&call->result, "random", pw_int(rand()));
    pw_set(&call->result, "secret", pw_int(arc4random()));
    return true;
}

static bool place(pw_call *call) {
    const char *path = pw_as_str(pw_get(call->args, "dest_path"));
    pw_response response;
    pw_json file;
    bool changed;
    if (!pw_http(call, pw_object("url", pw_get(call->args, "url")), &response) ||
        !(response.body.length ? pw_put_file(call, path, response.body, &changed)
                               : pw_set_attributes(call, path, &changed)) ||
        !pw_stat(call, path, &file)) {
        return false;
    }
    pw_set(&call->result, "changed", pw_bool(changed));
    pw_set(&call->result, "status", pw_int(response.status));
    pw_set(&call->result, "bits", pw_get(file, "mode"));
    return true;
}

static bool same(pw_call *call) { return pw_return(call, call->value); }

static bool repeat(pw_call *call) {
    int64_t times = pw_as_int(pw_get(call->args, "times"));
    if (times < 0) {
        return pw_fail(call, "times is negative");
    }
    if (times == 0) {
        pw_warn(call, "nothing is left");
    }
    const char *text = pw_as_str(pw_get(call->args, "tail"));
    for (; times > 0; times--) {
        text = pw_format("%s%s", pw_as_str(call->value), text);
    }
    return pw_return(call, pw_str(text));
}

static bool count(pw_call *call) {
    static int calls;
    return pw_return(call, pw_int(++calls));
}

static bool longer(pw_call *call) {
    return pw_return(call, pw_bool((int64_t)pw_as_text(call->value).length > pw_as_int(pw_get(call->args, "than"))));
}

static bool files(pw_call *call) {
    pw_json texts = {0};
    if (pw_as_bool(pw_get(call->args, "hide"))) {
        pw_secret(call);
    }
    for (pw_json paths = call->terms, path; pw_next(&paths, &path);) {
        pw_bytes data;
        bool found = pw_read_file(call, pw_as_str(path), &data);
        if (!found && strcmp(call->error.code, "not_found") != 0) {
            return false;
        }
        pw_push(&texts, found ? pw_text(data) : pw_str("-"));
    }
    return pw_return(call, texts);
}

static bool post(pw_call *call) {
    pw_json answers = {0}, headers = {0}, header = pw_object("name", pw_str("X-Token"));
    pw_json keys = pw_object("url", pw_get(call->args, "url"));
    pw_set(&header, "value", pw_get(call->args, "token"));
    pw_push(&headers, header);
    pw_set(&keys, "headers", headers);
    pw_set(&keys, "method", pw_str("POST"));
    if (!pw_sleep(call, 1)) {
        return false;
    }
    for (pw_json terms = call->terms, term; pw_next(&terms, &term);) {
        pw_response response;
        pw_set(&keys, "data", pw_base64(pw_as_text(term)));
        if (!pw_http(call, keys, &response)) {
            return false;
        }
        const char *type = pw_header(&response, "Content-Type");
        pw_push(&answers, pw_str(pw_format("%d %s %s", response.status, type, response.body.data)));
    }
    return pw_return(call, answers);
}

static bool hosts(pw_call *call) {
    int64_t last = pw_as_int(pw_get(call->args, "count"));
    pw_json probed = {0};
    pw_push(&probed, pw_str("probed"));
    for (int64_t n = 1; n <= last; n++) {
        pw_add_host(pw_format("h%lld", n), probed, pw_object("number", pw_int(n)));
    }
    pw_add_group("outer", probed, pw_object("zone", pw_str("é")));
    return last > 0 || pw_fail(call, "there are no hosts");
}

PW_FILTER("probe_same", same)
PW_FILTER("probe_repeat", repeat)
PW_FILTER("probe_count", count)
PW_TEST("probe_longer", longer)
PW_LOOKUP("probe_files", files)
PW_LOOKUP("probe_post", post)
PW_INVENTORY("probe_hosts", hosts)
PW_MODULE("probe_place", place)
PW_MODULE("probe_helpers", helpers)
PW_MODULE("probe", probe)
PW_MODULE("probe_move", move)
PW_MODULE("probe_run", run)
PW_MODULE("probe_batch", batch)
PW_MODULE("probe_crash", crash)
PW_STRATEGY("probe_waves", waves)
PW_STRATEGY("probe_window", window)
PW_STRATEGY("probe_fleet", fleet)
PW_CALLBACK("probe_journal", journal)
PW_CALLBACK("probe_hook", hook)

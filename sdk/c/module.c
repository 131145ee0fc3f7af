// Modules.
#include "engine.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

// How much of a large file one reply carries.
enum { READ_CHUNK = 4 << 20 };

bool pw_fail(pw_call *call, const char *format, ...) {
    va_list values;
    va_start(values, format);
    call->error = (pw_error){"failed", pw_vformat(format, values).data};
    va_end(values);
    return false;
}

void pw_warn(pw_call *call, const char *text) {
    pw_json warnings = pw_get(call->result, "warnings");
    pw_push(&warnings, pw_str(text));
    pw_set(&call->result, "warnings", warnings);
}

void pw_fact(pw_call *call, const char *name, pw_json value) {
    pw_json facts = pw_get(call->result, "ansible_facts");
    pw_set(&facts, name, value);
    pw_set(&call->result, "ansible_facts", facts);
}

void pw_diff(pw_call *call, pw_json before, pw_json after) {
    pw_json diff = pw_object("before", before);
    pw_set(&diff, "after", after);
    pw_set(&call->result, "diff", diff);
}

bool pw_op(pw_call *call, const char *name, pw_json keys, pw_json *reply) {
    const pw_error *error = pw_perform(name, keys, reply);
    if (error) {
        call->error = *error;
    }
    return !error;
}

bool pw_stat(pw_call *call, const char *path, pw_json *file) {
    pw_json keys = pw_object("path", pw_str(path)), reply;
    pw_set(&keys, "follow", pw_bool(true));
    bool done = pw_op(call, "stat", keys, &reply);
    *file = pw_get(reply, "file");
    return done;
}

static bool read_chunks(pw_call *call, pw_json keys, pw_bytes *data) {
    char *all = NULL;
    size_t length = 0;
    bool done;
    pw_set(&keys, "length", pw_int(READ_CHUNK));
    for (pw_json reply; (done = pw_op(call, "read", keys, &reply));) {
        pw_bytes chunk = pw_as_base64(pw_get(reply, "data"));
        all = pw_resize(all, length + chunk.length + 1);
        memcpy(all + length, chunk.data, chunk.length + 1);
        length += chunk.length;
        if (chunk.length == 0) {
            break;
        }
        pw_set(&keys, "offset", pw_int(length));
    }
    *data = (pw_bytes){all ? all : "", length};
    return done;
}

bool pw_read_file(pw_call *call, const char *path, pw_bytes *data) {
    pw_json keys = pw_object("path", pw_str(path)), reply;
    bool done = pw_op(call, "read", keys, &reply);
    *data = pw_as_base64(pw_get(reply, "data"));
    bool on_target = strcmp(call->kind, "module") == 0;
    return done || (on_target && strcmp(call->error.code, "too_large") == 0 && read_chunks(call, keys, data));
}

bool pw_write_file(pw_call *call, const char *path, pw_bytes data, int mode) {
    pw_json keys = pw_object("path", pw_str(path));
    if (mode >= 0) {
        pw_set(&keys, "mode", pw_int(mode));
    }
    pw_set(&keys, "data", pw_base64(data));
    return pw_op(call, "write", keys, NULL);
}

bool pw_remove(pw_call *call, const char *path) { return pw_op(call, "remove", pw_object("path", pw_str(path)), NULL); }

bool pw_run(pw_call *call, const char *const *argv, pw_exit *exit) {
    pw_json words = {0}, reply;
    for (; *argv; argv++) {
        pw_push(&words, pw_str(*argv));
    }
    bool done = pw_op(call, "exec", pw_object("argv", words), &reply);
    pw_json end = pw_get(reply, "exit");
    exit->code = (int)pw_as_int(pw_get(end, "code"));
    exit->out = pw_as_base64(pw_get(end, "stdout"));
    exit->err = pw_as_base64(pw_get(end, "stderr"));
    return done;
}

bool pw_http(pw_call *call, pw_json keys, pw_response *response) {
    pw_json reply;
    bool done = pw_op(call, "http", keys, &reply);
    response->head = pw_get(reply, "http");
    response->status = (int)pw_as_int(pw_get(response->head, "status"));
    response->body = pw_as_base64(pw_get(reply, "data"));
    return done;
}

const char *pw_header(const pw_response *response, const char *name) {
    const char *values = NULL;
    for (pw_json headers = pw_get(response->head, "headers"), header; pw_next(&headers, &header);) {
        if (strcasecmp(pw_as_str(pw_get(header, "name")), name) == 0) {
            const char *value = pw_as_str(pw_get(header, "value"));
            values = values ? pw_format("%s, %s", values, value) : value;
        }
    }
    return values ? values : "";
}

static bool hand_over(pw_call *call, pw_json keys, pw_json args, pw_json *result) {
    pw_json reply;
    pw_set(&keys, "args", args.length ? args : (pw_json){"{}", 2});
    bool done = pw_op(call, "hand_over", keys, &reply);
    pw_bytes text = pw_as_base64(pw_get(reply, "data"));
    *result = (pw_json){text.data, text.length};
    return done;
}

bool pw_hand_over(pw_call *call, const char *module, pw_json args, pw_json *result) {
    return hand_over(call, pw_object("module", pw_str(module)), args, result);
}

// Copies the options mode, owner and group into args, and says whether any is set.
static bool add_attributes(const pw_call *call, pw_json *args) {
    const char *names[] = {"mode", "owner", "group"};
    bool wanted = false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        pw_set(args, names[i], pw_get(call->args, names[i]));
        wanted |= !pw_is_null(pw_get(call->args, names[i]));
    }
    return wanted;
}

// Hands over, and makes the other module's failure this one's.
static bool change_through(pw_call *call, pw_json keys, pw_json args, bool *changed) {
    pw_json result;
    bool done = hand_over(call, keys, args, &result);
    *changed = pw_as_bool(pw_get(result, "changed"));
    return done && (!pw_as_bool(pw_get(result, "failed")) || pw_fail(call, "%s", pw_as_str(pw_get(result, "msg"))));
}

bool pw_put_file(pw_call *call, const char *path, pw_bytes data, bool *changed) {
    pw_json keys = pw_object("module", pw_str("ansible.builtin.copy")), args = pw_object("dest", pw_str(path));
    pw_set(&keys, "limited", pw_bool(true));
    pw_set(&keys, "bytes", pw_object("content", pw_base64(data)));
    add_attributes(call, &args);
    return change_through(call, keys, args, changed);
}

bool pw_set_attributes(pw_call *call, const char *path, bool *changed) {
    pw_json args = pw_object("path", pw_str(path));
    pw_set(&args, "modification_time", pw_str("preserve"));
    pw_set(&args, "access_time", pw_str("preserve"));
    if (call->check) {
        pw_set(&args, "state", pw_str("touch"));
    }
    *changed = false;
    return !add_attributes(call, &args) ||
           change_through(call, pw_object("module", pw_str("ansible.builtin.file")), args, changed);
}

bool pw_sleep(pw_call *call, int64_t milliseconds) {
    return pw_op(call, "sleep", pw_object("ms", pw_int(milliseconds)), NULL);
}

PW_ENTRY("playwarden_module_v1") void pw_serve_module(size_t length) {
    pw_json input = pw_input(length);
    pw_call call = {
        .args = pw_get(input, "args"),
        .facts = pw_get(input, "facts"),
        .job = pw_get(input, "job"),
        .check = pw_as_bool(pw_get(input, "check")),
        .diff = pw_as_bool(pw_get(input, "diff")),
        .verbosity = (int)pw_as_int(pw_get(input, "verbosity")),
        .result = pw_object("changed", pw_bool(false)),
        .error = {"failed", "the module failed, and did not say why"},
        .kind = "module",
    };
    const char *name = pw_as_str(pw_get(input, "plugin"));
    const pw_plugin *plugin = pw_find("module", name);
    if (!plugin) {
        pw_fail(&call, "the manifest names %s, but no module is registered under that name", name);
    }
    if (!plugin || !plugin->module(&call)) {
        pw_set(&call.result, "failed", pw_bool(true));
        pw_set(&call.result, "msg", pw_str(call.error.message));
    }
    pw_engine_output(call.result.text, call.result.length);
}

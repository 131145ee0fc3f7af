// Callbacks.
#include "engine.h"

#include <stdlib.h>
#include <string.h>

enum { STANDARD_OUTPUT = 1, STANDARD_ERROR = 2 };

typedef struct task {
    int64_t id;
    pw_json json;
    struct task *previous;
} task;

static const pw_plugin *plugin;
static pw_json run;
// Those of the current play, the latest first.
static task *tasks;

static void print(int stream, const char *format, va_list values) {
    pw_bytes text = pw_vformat(format, values);
    pw_engine_print(stream, text.data, text.length);
}

void pw_print(const char *format, ...) {
    va_list values;
    va_start(values, format);
    print(STANDARD_OUTPUT, format, values);
    va_end(values);
}

void pw_print_error(const char *format, ...) {
    va_list values;
    va_start(values, format);
    print(STANDARD_ERROR, format, values);
    va_end(values);
}

const pw_error *pw_save(const char *option, const char *name, pw_bytes data, bool append) {
    return pw_save_with_mode(option, name, data, append, 0);
}

const pw_error *pw_save_with_mode(const char *option, const char *name, pw_bytes data, bool append, int mode) {
    pw_json keys = pw_object("option", pw_str(option));
    pw_set(&keys, "name", pw_str(name ? name : ""));
    pw_set(&keys, "append", pw_bool(append));
    pw_set(&keys, "data", pw_base64(data));
    pw_set(&keys, "mode", pw_int(mode));
    return pw_perform("save", keys, NULL);
}

const pw_error *pw_send(const char *method, const char *url, pw_json headers, pw_bytes body) {
    pw_json lines = {0};
    for (pw_json name, value; pw_next(&headers, &name) && pw_next(&headers, &value);) {
        pw_json line = pw_object("name", name);
        pw_set(&line, "value", value);
        pw_push(&lines, line);
    }
    pw_json keys = pw_object("method", pw_str(method));
    pw_set(&keys, "url", pw_str(url));
    pw_set(&keys, "headers", lines);
    pw_set(&keys, "data", pw_base64(body));
    return pw_perform("http", keys, NULL);
}

static pw_json keep(pw_json value) { return (pw_json){pw_keep(value.text, value.length), value.length}; }

static void forget_tasks(void) {
    while (tasks) {
        task *previous = tasks->previous;
        free((void *)tasks->json.text);
        free(tasks);
        tasks = previous;
    }
}

// Returns the task of an event, which task_start brings along.
static pw_json task_of(pw_json event) {
    int64_t id = pw_as_int(pw_get(event, "task_id"));
    task *known = id ? tasks : NULL;
    while (known && known->id != id) {
        known = known->previous;
    }
    pw_json brought = pw_get(event, "task");
    if (brought.length && known) {
        free((void *)known->json.text);
        known->json = keep(brought);
    } else if (brought.length) {
        known = pw_resize(NULL, sizeof *known);
        *known = (task){id, keep(brought), tasks};
        tasks = known;
    }
    return known ? known->json : (pw_json){0};
}

static void receive(pw_json json) {
    const char *type = pw_as_str(pw_get(json, "type"));
    if (strcmp(type, "run_start") == 0) {
        run = keep(pw_get(json, "run"));
        plugin = pw_find("callback", pw_as_str(pw_get(run, "plugin")));
    } else if (strcmp(type, "play_start") == 0) {
        forget_tasks();
    }
    if (!plugin) {
        const char *name = pw_as_str(pw_get(run, "plugin"));
        pw_panic(pw_format("the manifest names the callback %s, but the code does not register it", name));
    }
    plugin->callback(&(pw_event){type, json, task_of(json), run});
}

PW_ENTRY("playwarden_callback_v1") void pw_serve_callback(size_t length) {
    char *input = pw_resize(NULL, length + 1);
    input[pw_engine_read(input, length)] = 0;
    for (char *rest, *line = strtok_r(input, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        receive((pw_json){line, strlen(line)});
        pw_release();
    }
    free(input);
}

// Memory, requests and the list of plugins.
#include "engine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef union block {
    union block *previous;
    max_align_t alignment;
} block;

static block *last_block;
static pw_plugin *plugins;

void pw_panic(const char *message) {
    const char *parts[] = {"panic: ", message, "\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        write(STDERR_FILENO, parts[i], strlen(parts[i]));
    }
    __builtin_trap();
}

void *pw_resize(void *old, size_t size) {
    void *memory = realloc(old, size);
    if (!memory) {
        pw_panic("out of memory");
    }
    return memory;
}

char *pw_keep(const char *data, size_t length) {
    char *copy = memcpy(pw_resize(NULL, length + 1), data, length);
    copy[length] = 0;
    return copy;
}

void *pw_alloc(size_t size) {
    block *fresh = pw_resize(NULL, size < SIZE_MAX - sizeof(block) ? sizeof(block) + size : SIZE_MAX);
    fresh->previous = last_block;
    last_block = fresh;
    return memset(fresh + 1, 0, size);
}

void pw_release(void) {
    while (last_block) {
        block *previous = last_block->previous;
        free(last_block);
        last_block = previous;
    }
}

pw_bytes pw_vformat(const char *format, va_list values) {
    va_list again;
    va_copy(again, values);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0) {
        pw_panic("a text cannot be formatted");
    }
    char *text = pw_alloc(length + 1);
    vsnprintf(text, length + 1, format, values);
    return (pw_bytes){text, length};
}

char *pw_format(const char *format, ...) {
    va_list values;
    va_start(values, format);
    pw_bytes text = pw_vformat(format, values);
    va_end(values);
    return (char *)text.data;
}

// Does what the C library would do for a program that starts and exits.
static void begin_instance(void) {
    // Each instance starts from the same memory, so the generators would give each the same numbers.
    unsigned seeds[3];
    if (getentropy(seeds, sizeof seeds) == 0) {
        srand(seeds[0]);
        srandom(seeds[1]);
        srand48((long)seeds[2]);
    }
    // No exit ever flushes it.
    setvbuf(stdout, NULL, _IONBF, 0);
}

pw_json pw_input(size_t length) {
    static bool begun;
    if (!begun) {
        begin_instance();
    }
    begun = true;
    char *text = pw_alloc(length + 1);
    return (pw_json){text, pw_engine_read(text, length)};
}

pw_json pw_request(pw_json ops) {
    pw_json request = pw_object("ops", ops);
    return pw_get(pw_input(pw_engine_call(request.text, request.length)), "replies");
}

const pw_error *pw_perform(const char *name, pw_json keys, pw_json *reply) {
    pw_json ops = {0}, first = {0};
    pw_push(&ops, pw_object(name, keys.length ? keys : (pw_json){"{}", 2}));
    pw_json replies = pw_request(ops);
    pw_next(&replies, &first);
    if (reply) {
        *reply = first;
    }
    pw_json problem = pw_get(first, "error");
    if (pw_is_null(problem)) {
        return NULL;
    }
    pw_error *error = pw_alloc(sizeof *error);
    *error = (pw_error){pw_as_str(pw_get(problem, "code")), pw_as_str(pw_get(problem, "message"))};
    return error;
}

void pw_register(pw_plugin *plugin) {
    plugin->next = plugins;
    plugins = plugin;
}

const pw_plugin *pw_find(const char *kind, const char *name) {
    const pw_plugin *plugin = plugins;
    while (plugin && (strcmp(plugin->kind, kind) != 0 || strcmp(plugin->name, name) != 0)) {
        plugin = plugin->next;
    }
    return plugin;
}

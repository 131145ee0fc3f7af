// Strategies.
#include "engine.h"

#include <stdlib.h>
#include <string.h>

enum { BEGIN = 1, OPTION, HOST, READY, DONE, FAILURE_LIMIT, VARIABLE, GROUP, STEP, TAG, RING };
enum { START = 64, JOIN, WAVE, DECLINE, ERROR, TIMER, NOTICE };

// A record without its text. Wasm is little-endian, as the ABI is.
typedef struct {
    uint32_t length;
    uint8_t type, outcome;
    uint16_t zero;
    uint32_t host, number;
} record;

typedef struct {
    pw_host host;
    uint32_t index;
} numbered_host;

typedef struct label {
    uint32_t step;
    const char *name;
    pw_json tags;
    struct label *previous;
} label;

// The steps' names and tags, the latest first.
static label *labels;
static pw_batch batch = {.failure_limit = SIZE_MAX};
static const char *strategy_name = "";
// Where to look for a host that has not entered the play.
static size_t outside;

static void send(uint8_t type, const pw_host *host, const char *text) {
    record head = {.length = sizeof head + strlen(text), .type = type};
    head.host = host ? ((const numbered_host *)host)->index : 0;
    pw_engine_output(&head, sizeof head);
    pw_engine_output(text, head.length - sizeof head);
}

// Adds a host to the totals, or takes it out of them.
static void count(const pw_host *host, int n) {
    batch.running += host->state == PW_RUNNING ? n : 0;
    batch.inside += host->entered && host->state != PW_DONE ? n : 0;
    batch.failed += host->state == PW_DONE && (host->outcome == PW_FAILED || host->outcome == PW_UNREACHABLE) ? n : 0;
}

static void launch(uint8_t type, pw_host *host) {
    count(host, -1);
    host->state = PW_RUNNING;
    host->entered = true;
    count(host, +1);
    send(type, host, "");
}

int pw_step_order(uint32_t a, uint32_t b) { return a == b ? 0 : pw_engine_step_order(a, b); }

pw_hosts pw_earliest(void) {
    pw_hosts found = {pw_alloc(batch.hosts.count * sizeof(pw_host *)), 0};
    for (size_t i = 0; i < batch.hosts.count; i++) {
        pw_host *host = batch.hosts.items[i];
        int order = host->state != PW_WAITING ? 1 : found.count ? pw_step_order(host->step, found.items[0]->step) : 0;
        if (order < 0) {
            found.count = 0;
        }
        if (order <= 0) {
            found.items[found.count++] = host;
        }
    }
    return found;
}

pw_host *pw_next_outside(void) {
    for (; outside < batch.hosts.count; outside++) {
        pw_host *host = batch.hosts.items[outside];
        if (!host->entered && host->state == PW_WAITING) {
            return host;
        }
    }
    return NULL;
}

void pw_start(pw_host *host) { launch(START, host); }

void pw_wave(pw_hosts hosts) {
    for (size_t i = 0; i < hosts.count; i++) {
        launch(JOIN, hosts.items[i]);
    }
    if (hosts.count > 0) {
        send(WAVE, NULL, "");
    }
}

void pw_decline(pw_host *host) {
    host->state = PW_DONE;
    send(DECLINE, host, "");
}

void pw_give_up(const char *reason) { send(ERROR, NULL, reason); }

void pw_notice(const char *text) { send(NOTICE, NULL, text); }

void pw_set_timer(uint32_t id, uint32_t milliseconds) {
    record head = {.length = sizeof head, .type = TIMER, .host = id, .number = milliseconds};
    pw_engine_output(&head, sizeof head);
}

static label label_of(uint32_t step) {
    const label *found = labels;
    while (found && found->step != step) {
        found = found->previous;
    }
    return found ? *found : (label){.name = ""};
}

const char *pw_step_name(uint32_t step) { return label_of(step).name; }

pw_json pw_step_tags(uint32_t step) { return label_of(step).tags; }

// Returns a list with room for one more item. The capacity is the next power of two.
static void *grow(void *items, size_t count, size_t size) {
    return (count & (count - 1)) == 0 ? pw_resize(items, (count ? 2 * count : 1) * size) : items;
}

static void append(pw_hosts *list, pw_host *host) {
    list->items = grow(list->items, list->count, sizeof(pw_host *));
    list->items[list->count++] = host;
}

// Gives a value that outlasts the call its new text.
static void replace(pw_json *kept, pw_json fresh) {
    free((void *)kept->text);
    *kept = (pw_json){pw_keep(fresh.text, fresh.length), fresh.length};
}

// Adds name=JSON to an object that outlasts the call.
static void assign(pw_json *kept, const char *text, size_t length) {
    int key = (int)strcspn(text, "=");
    pw_json object = *kept;
    pw_set(&object, pw_format("%.*s", key, text), (pw_json){text + key + 1, length - key - 1});
    replace(kept, object);
}

// Adds a string to a list that outlasts the call.
static void push(pw_json *kept, const char *text, size_t length) {
    pw_json list = *kept;
    pw_push(&list, pw_text((pw_bytes){text, length}));
    replace(kept, list);
}

static void report(record head) {
    pw_host *host = batch.hosts.items[head.host];
    count(host, -1);
    host->state = head.type == READY ? PW_WAITING : PW_DONE;
    host->step = head.number;
    host->outcome = head.outcome;
    count(host, +1);
    if (!host->moved) {
        host->moved = true;
        append(&batch.moved, host);
    }
}

static void receive(record head, const char *text) {
    size_t length = head.length - sizeof head;
    if (head.type == BEGIN) {
        strategy_name = pw_keep(text, length);
        batch.forks = head.number;
    } else if (head.type == OPTION) {
        assign(&batch.options, text, length);
    } else if (head.type == FAILURE_LIMIT) {
        batch.failure_limit = head.number;
    } else if (head.type == HOST) {
        numbered_host *fresh = pw_resize(NULL, sizeof *fresh);
        *fresh = (numbered_host){{.name = pw_keep(text, length)}, batch.hosts.count};
        append(&batch.hosts, &fresh->host);
    } else if (head.type == READY || head.type == DONE) {
        report(head);
    } else if (head.type == VARIABLE) {
        assign(&batch.hosts.items[head.host]->variables, text, length);
    } else if (head.type == GROUP) {
        push(&batch.hosts.items[head.host]->groups, text, length);
    } else if (head.type == STEP) {
        label *fresh = pw_resize(NULL, sizeof *fresh);
        *fresh = (label){.step = head.number, .name = pw_keep(text, length), .previous = labels};
        labels = fresh;
    } else if (head.type == TAG) {
        push(&labels->tags, text, length);
    } else if (head.type == RING) {
        batch.rung.items = grow(batch.rung.items, batch.rung.count, sizeof(uint32_t));
        batch.rung.items[batch.rung.count++] = head.host;
    }
}

PW_ENTRY("playwarden_strategy_v1") void pw_serve_strategy(size_t length) {
    const char *input = pw_input(length).text;
    record head;
    for (size_t at = 0; at < length; at += head.length) {
        memcpy(&head, input + at, sizeof head);
        receive(head, input + at + sizeof head);
    }
    const pw_plugin *plugin = pw_find("strategy", strategy_name);
    if (plugin) {
        plugin->strategy(&batch);
    } else {
        pw_give_up(pw_format("its code registers no strategy named %s", strategy_name));
    }
    while (batch.moved.count > 0) {
        batch.moved.items[--batch.moved.count]->moved = false;
    }
    batch.rung.count = 0;
    pw_release();
}

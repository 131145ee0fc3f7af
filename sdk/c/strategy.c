// Strategies.
#include "engine.h"

#include <string.h>

enum { BEGIN = 1, OPTION, HOST, READY, DONE, FAILURE_LIMIT, START = 64, JOIN, WAVE, DECLINE, ERROR };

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

static void append(pw_hosts *list, pw_host *host) {
    // The capacity is the next power of two.
    if ((list->count & (list->count - 1)) == 0) {
        list->items = pw_resize(list->items, (list->count ? 2 * list->count : 1) * sizeof(pw_host *));
    }
    list->items[list->count++] = host;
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
        int key = (int)strcspn(text, "=");
        pw_set(&batch.options, pw_format("%.*s", key, text), (pw_json){text + key + 1, length - key - 1});
        batch.options.text = pw_keep(batch.options.text, batch.options.length);
    } else if (head.type == FAILURE_LIMIT) {
        batch.failure_limit = head.number;
    } else if (head.type == HOST) {
        numbered_host *fresh = pw_resize(NULL, sizeof *fresh);
        *fresh = (numbered_host){{.name = pw_keep(text, length)}, batch.hosts.count};
        append(&batch.hosts, &fresh->host);
    } else if (head.type == READY || head.type == DONE) {
        report(head);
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
    pw_release();
}

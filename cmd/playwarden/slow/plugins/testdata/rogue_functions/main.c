// A function of each kind that misbehaves in the way that it is told to.
#include "playwarden/engine.h"

#include <unistd.h>

static bool rogue(pw_call *call) {
    pw_json deed = pw_get(call->args, "deed"), ops = pw_get(call->args, "ops"), raw = pw_get(call->args, "raw");
    static char piece[1 << 20];
    if (pw_is(deed, "panic")) {
        pw_panic("out of ideas");
    }
    while (pw_is(deed, "hang")) {
        sleep(1);
    }
    while (pw_is(deed, "bomb")) {
        pw_alloc(100 << 20);
    }
    while (pw_is(deed, "flood")) {
        pw_engine_output(piece, sizeof piece);
    }
    if (pw_is(deed, "print")) {
        pw_engine_print(1, "hello", 5);
    }
    if (pw_is(deed, "request")) {
        pw_engine_call("{\"ops\": 7", 9);
    }
    if (pw_is(deed, "args")) {
        pw_json list = {0};
        pw_push(&list, call->args);
        return pw_return(call, list);
    }
    if (ops.length) {
        return pw_return(call, pw_request(ops));
    }
    if (raw.length) {
        pw_bytes text = pw_as_text(raw);
        call->result = (pw_json){text.data, text.length};
        return true;
    }
    pw_json given = pw_get(call->args, "give");
    for (pw_json hosts = pw_get(given, "hosts"), host; pw_next(&hosts, &host);) {
        pw_add_host(pw_as_str(pw_get(host, "name")), pw_get(host, "groups"), pw_get(host, "vars"));
    }
    for (pw_json groups = pw_get(given, "groups"), group; pw_next(&groups, &group);) {
        pw_add_group(pw_as_str(pw_get(group, "name")), pw_get(group, "children"), pw_get(group, "vars"));
    }
    return pw_return(call, given.length ? given : call->value.length ? call->value : call->terms);
}

#define ALSO(KIND, NAME, FUNCTION)                                                                                     \
    static bool FUNCTION(pw_call *call) { return rogue(call); }                                                        \
    KIND(NAME, FUNCTION)

ALSO(PW_FILTER, "rogue", rogue_filter)
ALSO(PW_FILTER, "mimic", mimic_filter)
ALSO(PW_TEST, "rogue", rogue_test)
ALSO(PW_LOOKUP, "rogue", rogue_lookup)
ALSO(PW_LOOKUP, "reacher", reacher_lookup)
ALSO(PW_INVENTORY, "rogue", rogue_inventory)
ALSO(PW_INVENTORY, "steerer", steerer_inventory)

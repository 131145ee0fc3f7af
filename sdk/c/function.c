// Filters, tests, lookups and inventory plugins.
#include "engine.h"

#include <string.h>

// The items of a list, each after a comma. It grows in place: pw_push would copy all hosts for each new one.
typedef struct {
    char *text;
    size_t length, capacity;
} entries;

static entries hosts, groups;

bool pw_return(pw_call *call, pw_json value) {
    bool empty_list = value.length == 0 && strcmp(call->kind, "lookup") == 0;
    pw_set(&call->result, "value", empty_list ? (pw_json){"[]", 2} : value);
    return true;
}

void pw_secret(pw_call *call) { pw_set(&call->result, "secret", pw_bool(true)); }

static void add(entries *to, const char *name, const char *key, pw_json names, pw_json vars) {
    pw_json entry = pw_object("name", pw_str(name));
    pw_set(&entry, key, names);
    pw_set(&entry, "vars", vars);
    size_t length = to->length + 1 + entry.length;
    if (length > to->capacity) {
        to->capacity = 2 * length;
        to->text = pw_resize(to->text, to->capacity);
    }
    to->text[to->length] = ',';
    memcpy(to->text + to->length + 1, entry.text, entry.length);
    to->length = length;
}

void pw_add_host(const char *name, pw_json groups, pw_json vars) { add(&hosts, name, "groups", groups, vars); }

void pw_add_group(const char *name, pw_json children, pw_json vars) { add(&groups, name, "children", children, vars); }

static pw_json as_list(entries items) {
    const char *text = items.length ? pw_format("[%.*s]", (int)items.length - 1, items.text + 1) : "[]";
    return (pw_json){text, strlen(text)};
}

static bool run(pw_call *call, const pw_plugin *plugin) {
    if (!plugin->inventory) {
        return (plugin->filter ? plugin->filter : plugin->test ? plugin->test : plugin->lookup)(call);
    }
    if (!plugin->inventory(call)) {
        return false;
    }
    pw_json listing = pw_object("hosts", as_list(hosts));
    pw_set(&listing, "groups", as_list(groups));
    return pw_return(call, listing);
}

static void serve(const char *kind, size_t length) {
    pw_json input = pw_input(length);
    pw_call call = {
        .args = pw_get(input, "args"),
        .value = pw_get(input, "value"),
        .terms = pw_get(input, "terms"),
        .result = {"{}", 2},
        .error = {"failed", "the plugin failed, and did not say why"},
        .kind = kind,
    };
    const char *name = pw_as_str(pw_get(input, "plugin"));
    const pw_plugin *plugin = pw_find(kind, name);
    if (!plugin) {
        pw_fail(&call, "the manifest names %s, but no %s is registered under that name", name, kind);
    }
    if (!plugin || !run(&call, plugin)) {
        pw_set(&call.result, "error", pw_str(call.error.message));
    }
    pw_engine_output(call.result.text, call.result.length);
    pw_release();
}

PW_ENTRY("playwarden_filter_v1") void pw_serve_filter(size_t length) { serve("filter", length); }

PW_ENTRY("playwarden_test_v1") void pw_serve_test(size_t length) { serve("test", length); }

PW_ENTRY("playwarden_lookup_v1") void pw_serve_lookup(size_t length) { serve("lookup", length); }

PW_ENTRY("playwarden_inventory_v1") void pw_serve_inventory(size_t length) { serve("inventory", length); }

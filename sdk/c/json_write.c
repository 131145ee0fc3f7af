// Writes JSON.
#include "playwarden.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pw_json literal(const char *text) { return (pw_json){text, strlen(text)}; }

pw_json pw_bool(bool flag) { return literal(flag ? "true" : "false"); }

pw_json pw_int(int64_t number) { return literal(pw_format("%lld", (long long)number)); }

pw_json pw_float(double number) {
    if (!isfinite(number)) {
        return literal("null");
    }
    const char *text = pw_format("%.15g", number);
    if (strtod(text, NULL) != number) {
        text = pw_format("%.17g", number);
    }
    return literal(strpbrk(text, ".e") ? text : pw_format("%s.0", text));
}

pw_json pw_str(const char *text) { return pw_text((pw_bytes){text, strlen(text)}); }

static bool needs_escape(unsigned char byte) { return byte < ' ' || byte == '"' || byte == '\\'; }

pw_json pw_text(pw_bytes text) {
    size_t length = 2;
    for (size_t i = 0; i < text.length; i++) {
        length += needs_escape(text.data[i]) ? 6 : 1;
    }
    char *json = pw_alloc(length + 1), *out = json;
    *out++ = '"';
    for (size_t i = 0; i < text.length; i++) {
        if (needs_escape(text.data[i])) {
            out += snprintf(out, 7, "\\u%04x", text.data[i]);
        } else {
            *out++ = text.data[i];
        }
    }
    *out = '"';
    return (pw_json){json, length};
}

pw_json pw_base64(pw_bytes data) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    char *json = pw_alloc((data.length + 2) / 3 * 4 + 3), *out = json;
    *out++ = '"';
    for (size_t at = 0; at < data.length; at += 3) {
        uint32_t bits = 0;
        for (size_t i = at; i < at + 3; i++) {
            bits = bits << 8 | (i < data.length ? (unsigned char)data.data[i] : 0);
        }
        for (size_t i = 0; i < 4; i++) {
            *out++ = alphabet[at + i <= data.length ? bits >> (18 - 6 * i) & 63 : 64];
        }
    }
    *out++ = '"';
    return (pw_json){json, out - json};
}

// Returns whole with the stretch old, which lies in it, replaced by a label and a value.
static pw_json splice(pw_json whole, pw_json old, const char *label, pw_json value) {
    const char *after = old.text + old.length;
    pw_json parts[] = {
        {whole.text, old.text - whole.text},
        literal(label),
        value.length ? value : literal("null"),
        {after, whole.text + whole.length - after},
    };
    char *json = pw_alloc(parts[0].length + parts[1].length + parts[2].length + parts[3].length + 1), *out = json;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        memcpy(out, parts[i].text, parts[i].length);
        out += parts[i].length;
    }
    return (pw_json){json, out - json};
}

// Adds to a list or an object. Anything that is not of the kind of empty becomes that first.
static void add(pw_json *to, const char *empty, const char *label, pw_json value) {
    if (!to->text || to->length == 0 || *to->text != *empty) {
        *to = literal(empty);
    }
    pw_json rest = *to, first;
    const char *lead = pw_next(&rest, &first) ? pw_format(",%s", label) : label;
    *to = splice(*to, (pw_json){to->text + to->length - 1, 0}, lead, value);
}

void pw_set(pw_json *object, const char *key, pw_json value) {
    pw_json old = pw_get(*object, key);
    if (object->text && old.length) {
        *object = splice(*object, old, "", value);
    } else {
        add(object, "{}", pw_format("%s:", pw_str(key).text), value);
    }
}

void pw_push(pw_json *list, pw_json item) { add(list, "[]", "", item); }

pw_json pw_object(const char *key, pw_json value) {
    pw_json object = {0};
    pw_set(&object, key, value);
    return object;
}

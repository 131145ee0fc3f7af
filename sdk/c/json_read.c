// Reads JSON in place. It comes from the engine or from json_write.c, so it is valid.
#include "playwarden.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool starts(pw_json value, const char *letters) { return value.length > 0 && strchr(letters, *value.text); }

// Returns the end of the value that starts at text.
static const char *value_end(const char *text, const char *end) {
    int depth = 0;
    for (bool quoted = false; text < end; text++) {
        if (quoted) {
            quoted = *text != '"';
            text += *text == '\\';
        } else if (depth == 0 && strchr(",:]} \t\r\n", *text)) {
            break;
        } else {
            quoted = *text == '"';
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        }
    }
    return text < end ? text : end;
}

static const char *skip_space(const char *text, const char *end) {
    while (text < end && (unsigned char)*text <= ' ') {
        text++;
    }
    return text;
}

bool pw_next(pw_json *list, pw_json *item) {
    if (!starts(*list, "[{,:")) {
        return false;
    }
    const char *end = list->text + list->length, *start = skip_space(list->text + 1, end);
    *item = (pw_json){start, value_end(start, end) - start};
    list->text = skip_space(start + item->length, end);
    list->length = end - list->text;
    return item->length > 0;
}

pw_json pw_get(pw_json object, const char *key) {
    pw_json name, value;
    for (bool is_object = starts(object, "{"); is_object && pw_next(&object, &name) && pw_next(&object, &value);) {
        if (pw_is(name, key)) {
            return value;
        }
    }
    return (pw_json){0};
}

bool pw_is_null(pw_json value) { return value.length == 0 || starts(value, "n"); }

bool pw_is_number(pw_json value) { return starts(value, "-0123456789"); }

bool pw_is_text(pw_json value) { return starts(value, "\""); }

bool pw_as_bool(pw_json value) { return starts(value, "t"); }

int64_t pw_as_int(pw_json value) {
    errno = 0;
    int64_t number = pw_is_number(value) ? strtoll(value.text, NULL, 10) : 0;
    if (errno == ERANGE) {
        pw_panic(pw_format("the number %.*s does not fit 64 bits", (int)value.length, value.text));
    }
    return number;
}

double pw_as_float(pw_json value) { return pw_is_number(value) ? strtod(value.text, NULL) : 0; }

static uint32_t hex4(const char *digits) {
    char copy[5] = {0};
    return strtoul(memcpy(copy, digits, 4), NULL, 16);
}

static char *put_utf8(char *out, uint32_t point) {
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)((uint8_t) "\x00\xc0\xe0\xf0"[more] | point >> 6 * more);
    while (more-- > 0) {
        *out++ = (char)(0x80 | (point >> 6 * more & 63));
    }
    return out;
}

pw_bytes pw_as_text(pw_json value) {
    if (!starts(value, "\"")) {
        return (pw_bytes){"", 0};
    }
    char *text = pw_alloc(value.length), *out = text;
    for (const char *in = value.text + 1; *in != '"'; in++) {
        if (*in != '\\') {
            *out++ = *in;
        } else if (*++in != 'u') {
            const char *pair = strchr("b\bf\fn\nr\rt\t", *in);
            *out++ = *(pair ? pair + 1 : in);
        } else {
            uint32_t point = hex4(in + 1);
            in += 4;
            if (point >> 10 == 0x36 && in[1] == '\\' && in[2] == 'u' && hex4(in + 3) >> 10 == 0x37) {
                point = 0x10000 + ((point & 0x3ff) << 10 | (hex4(in + 3) & 0x3ff));
                in += 6;
            }
            out = put_utf8(out, point);
        }
    }
    return (pw_bytes){text, out - text};
}

const char *pw_as_str(pw_json value) { return pw_as_text(value).data; }

bool pw_is(pw_json value, const char *text) {
    if (!starts(value, "\"")) {
        return false;
    }
    pw_bytes own = {value.text + 1, value.length - 2};
    if (memchr(own.data, '\\', own.length)) {
        own = pw_as_text(value);
    }
    return own.length == strlen(text) && memcmp(own.data, text, own.length) == 0;
}

static int base64_digit(char letter) {
    if (letter >= 'A' && letter <= 'Z') {
        return letter - 'A';
    }
    if (letter >= 'a' && letter <= 'z') {
        return letter - 'a' + 26;
    }
    if (letter >= '0' && letter <= '9') {
        return letter - '0' + 52;
    }
    return letter == '+' ? 62 : letter == '/' ? 63 : -1;
}

pw_bytes pw_as_base64(pw_json value) {
    char *data = pw_alloc(value.length / 4 * 3 + 3), *out = data;
    uint32_t bits = 0, count = 0;
    for (size_t i = 0, length = starts(value, "\"") ? value.length : 0; i < length; i++) {
        int digit = base64_digit(value.text[i]);
        if (digit < 0) {
            continue;
        }
        bits = bits << 6 | digit;
        count += 6;
        if (count >= 8) {
            count -= 8;
            *out++ = (char)(bits >> count);
        }
    }
    return (pw_bytes){data, out - data};
}

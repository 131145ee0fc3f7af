// What the SDK's own files share: the engine's functions, and memory.
#ifndef PLAYWARDEN_ENGINE_H
#define PLAYWARDEN_ENGINE_H

#include "playwarden.h"

#include <stdarg.h>

#define PW_IMPORT(name) __attribute__((import_module("playwarden"), import_name(name)))
#define PW_ENTRY(name) __attribute__((export_name(name)))

PW_IMPORT("read") size_t pw_engine_read(void *buffer, size_t capacity);
PW_IMPORT("call") size_t pw_engine_call(const void *request, size_t length);
PW_IMPORT("output") void pw_engine_output(const void *data, size_t length);
PW_IMPORT("print") void pw_engine_print(int stream, const void *text, size_t length);
PW_IMPORT("step_order") int pw_engine_step_order(uint32_t a, uint32_t b);

// Returns the waiting input or reply.
pw_json pw_input(size_t length);
// Performs one operation, and returns its error or NULL.
const pw_error *pw_perform(const char *name, pw_json keys, pw_json *reply);
const pw_plugin *pw_find(const char *kind, const char *name);
pw_bytes pw_vformat(const char *format, va_list values);

// Frees all that pw_alloc has returned.
void pw_release(void);
// Is realloc, for memory that pw_release leaves alone.
void *pw_resize(void *old, size_t size);
// Returns a copy that pw_release leaves alone, with a zero after it.
char *pw_keep(const char *data, size_t length);

#endif

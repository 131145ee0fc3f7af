// The C SDK for Playwarden's plugins. `playwarden plugin build` compiles it with your files.
//
// Memory: whatever the SDK returns lasts until your function returns to it, and is never freed by you. To keep a text
// for a later event or decision, copy it with strdup. Running out of memory ends the plugin, so no result is NULL for
// that.
#ifndef PLAYWARDEN_H
#define PLAYWARDEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PW_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

// Bytes that may hold zeros. One more zero always follows those from the SDK, so they are a C string too.
typedef struct {
    const char *data;
    size_t length;
} pw_bytes;

void *pw_alloc(size_t size);
PW_PRINTF(1) char *pw_format(const char *format, ...);
// Ends the plugin, with a message for the user.
_Noreturn void pw_panic(const char *message);

// ---- JSON

// A value, as its JSON text. The engine leaves out keys that are false, zero or empty. So a missing key is an empty
// pw_json, and each reader gives its type's zero for a value of another type: calls of pw_get can be nested.
typedef struct {
    const char *text;
    size_t length;
} pw_json;

pw_json pw_get(pw_json object, const char *key);
// Takes the first item off a list, and reports whether there was one: for (pw_json item; pw_next(&list, &item);)
// An object gives each key, and then its value.
bool pw_next(pw_json *list, pw_json *item);
bool pw_is_null(pw_json value);
bool pw_is_number(pw_json value);
bool pw_is_text(pw_json value);
bool pw_as_bool(pw_json value);
// A number that does not fit ends the plugin, since any other answer would be wrong.
int64_t pw_as_int(pw_json value);
double pw_as_float(pw_json value);
pw_bytes pw_as_text(pw_json value);
// The same as pw_as_text(value).data. As a C string it ends at its first zero byte, which any text may hold.
const char *pw_as_str(pw_json value);
// Reports whether the value is this text.
bool pw_is(pw_json value, const char *text);
// Decodes base64, as the keys data, stdout and stderr hold it.
pw_bytes pw_as_base64(pw_json value);

pw_json pw_bool(bool flag);
pw_json pw_int(int64_t number);
pw_json pw_float(double number);
pw_json pw_str(const char *text);
pw_json pw_text(pw_bytes text);
pw_json pw_base64(pw_bytes data);
// Gives a key its value. An empty pw_json is an empty object here, and null as a value.
void pw_set(pw_json *object, const char *key, pw_json value);
// Adds an item. An empty pw_json is an empty list here.
void pw_push(pw_json *list, pw_json item);
// Makes an object of one key.
pw_json pw_object(const char *key, pw_json value);

// Why an operation failed. Treat a code that you don't know as "failed".
typedef struct {
    const char *code, *message;
} pw_error;

// ---- Modules

// One run of a module on one target, which begins in a fresh copy of the program. Functions get one too: see below.
typedef struct {
    // The options, which the engine has checked and converted, and the facts that the manifest names.
    pw_json args, facts;
    // For an async task, if the module detaches. Pass it on in an exec.
    pw_json job;
    bool check, diff;
    int verbosity;
    // Set keys such as changed and msg here.
    pw_json result;
    // Why the last function that returned false did so.
    pw_error error;
    // What a filter or a test is applied to, and a lookup's list of terms.
    pw_json value, terms;
    // The plugin's kind, such as "module".
    const char *kind;
} pw_call;

// A module returns false to fail its task with the call's error. The keys of its result are kept.
typedef bool pw_module(pw_call *call);

typedef struct {
    // The exit code, or minus the signal that killed the program.
    int code;
    pw_bytes out, err;
} pw_exit;

// Sets the call's error, and returns false.
PW_PRINTF(2) bool pw_fail(pw_call *call, const char *format, ...);
void pw_warn(pw_call *call, const char *text);
void pw_fact(pw_call *call, const char *name, pw_json value);
// Describes the change, which the engine draws in diff mode.
void pw_diff(pw_call *call, pw_json before, pw_json after);

// Performs any operation of the ABI. The reply may be NULL.
bool pw_op(pw_call *call, const char *name, pw_json keys, pw_json *reply);
// Performs a list of operations in one round trip, and returns the list of replies. One that failed has the key error.
pw_json pw_request(pw_json ops);
// Describes a path, following links. A missing path is no error: its type is "absent".
bool pw_stat(pw_call *call, const char *path, pw_json *file);
// The error for a missing file has the code "not_found".
bool pw_read_file(pw_call *call, const char *path, pw_bytes *data);
// Replaces or creates a file atomically. An old file's owner is kept, and so is its mode if this one is negative.
bool pw_write_file(pw_call *call, const char *path, pw_bytes data, int mode);
// Deletes a file, a link or an empty folder. One that is missing is no error.
bool pw_remove(pw_call *call, const char *path);
// Runs a program without a shell. The argv ends with NULL. An exit code other than zero is no error.
bool pw_run(pw_call *call, const char *const *argv, pw_exit *exit);

typedef struct {
    // A status such as 404 is no error.
    int status;
    pw_bytes body;
    // The reply's key http, with reason, url, headers and more.
    pw_json head;
} pw_response;

// Makes a request with the keys of the operation http: pw_object("url", pw_str(url)).
bool pw_http(pw_call *call, pw_json keys, pw_response *response);
// Returns the values of a header, joined by commas.
const char *pw_header(const pw_response *response, const char *name);
// Runs a module that the manifest lists under uses. Its result may say failed.
bool pw_hand_over(pw_call *call, const char *module, pw_json args, pw_json *result);
// Makes a file hold data, with the mode, owner and group that "include: file_attributes" adds to the options, as the
// module copy does, and says whether that is a change. A new file appears whole, with its attributes. In check mode it
// only predicts.
bool pw_put_file(pw_call *call, const char *path, pw_bytes data, bool *changed);
// Gives a path that exists those attributes, as the module file does, and says whether that is a change. In check mode
// it only predicts, and takes a missing path for one that a real run would have made.
bool pw_set_attributes(pw_call *call, const char *path, bool *changed);
// Waits without spending the plugin's compute time.
bool pw_sleep(pw_call *call, int64_t milliseconds);

// ---- Functions: filters, tests, lookups and inventory plugins

// A function reads the call's args, and its value or terms. It ends with pw_return, or with pw_fail, and may use
// pw_warn. A lookup or an inventory plugin may also use pw_read_file, pw_http and pw_sleep, which act on the
// controller.
//
// A filter's or a test's static variables last while one template is rendered, and the others' for one call.
typedef bool pw_function(pw_call *call);

// Sets the result, and returns true. That is any value for a filter, a bool for a test, and a list for a lookup.
bool pw_return(pw_call *call, pw_json value);
// Keeps each string and number in a filter's or a lookup's result out of all output.
void pw_secret(pw_call *call);
// An inventory plugin calls these, and returns true. Groups and children are lists of names, and vars is an object;
// each may be empty. A group that a host names need not be added.
void pw_add_host(const char *name, pw_json groups, pw_json vars);
void pw_add_group(const char *name, pw_json children, pw_json vars);

// ---- Strategies

typedef enum { PW_WAITING, PW_RUNNING, PW_DONE } pw_state;
// A failure that is ignored counts as PW_OK.
typedef enum { PW_NO_OUTCOME, PW_OK, PW_CHANGED, PW_SKIPPED, PW_FAILED, PW_UNREACHABLE } pw_outcome;

typedef struct {
    const char *name;
    pw_state state;
    // The step that it waits at or is running. Only pw_step_order says which of two is earlier.
    uint32_t step;
    // How its last step ended. For a host that is done, how the play ended for it.
    pw_outcome outcome;
    // Whether it has been started on any step, and whether it is in the batch's list moved.
    bool entered, moved;
    // An object with its variables, and a list with its groups, among those that the manifest names.
    pw_json variables, groups;
} pw_host;

typedef struct {
    pw_host **items;
    size_t count;
} pw_hosts;

// The hosts that go through a play together. The batch, its options and its hosts last until it ends. Only read them.
typedef struct {
    // Each host, in the play's order, and those that the engine has reported since the last call.
    pw_hosts hosts, moved;
    pw_json options;
    size_t forks;
    // How many hosts run a step, have entered the play and are not done, and have ended as failed or unreachable.
    size_t running, inside, failed;
    // How many hosts may fail: SIZE_MAX if the play sets no limit.
    size_t failure_limit;
    // The ids of the timers that have run out since the last call.
    struct {
        uint32_t *items;
        size_t count;
    } rung;
} pw_batch;

// A strategy is called when a batch begins, and whenever hosts have moved on. Its static variables last for the batch.
// Leaving hosts waiting while none is running, and no timer is set, fails the run.
typedef void pw_strategy(const pw_batch *batch);

// Is negative if step a comes before b, zero if they are the same, and positive otherwise.
int pw_step_order(uint32_t a, uint32_t b);
// Returns the hosts that wait at the earliest step, in the play's order. It looks at every host.
pw_hosts pw_earliest(void);
// Returns the first waiting host that has not entered the play, or NULL.
pw_host *pw_next_outside(void);
// Runs the step that a host waits at. The host is reported as soon as that ends.
void pw_start(pw_host *host);
// Starts hosts that all wait at one step. They are reported together, when the last has ended.
void pw_wave(pw_hosts hosts);
// Gives up a host that has not entered the play. The run fails, and the recap names the host.
void pw_decline(pw_host *host);
// Ends the run with a reason, such as an option that makes no sense.
void pw_give_up(const char *reason);
// Return a step's name, and a list of its tags, if the manifest asks for steps.
const char *pw_step_name(uint32_t step);
pw_json pw_step_tags(uint32_t step);
// Has the strategy called after at most a day, with the id in the batch's list rung. It replaces a timer with that id.
void pw_set_timer(uint32_t id, uint32_t milliseconds);
// Shows the user a line.
void pw_notice(const char *text);

// ---- Callbacks

typedef struct {
    const char *type;
    // The whole event.
    pw_json json;
    // The task that its task_id names, if the manifest lists task_start.
    pw_json task;
    // The run of the event run_start, which has the options. It lasts for the whole run.
    pw_json run;
} pw_event;

// A callback is told run_start, and then each event that the manifest lists. Its static variables last for the run.
typedef void pw_callback(const pw_event *event);

// Write to the run's standard output and standard error.
PW_PRINTF(1) void pw_print(const char *format, ...);
PW_PRINTF(1) void pw_print_error(const char *format, ...);
// Writes the file that a writable option names, or if name is not NULL that file under it. It takes the capability
// controller, and returns NULL unless it failed.
const pw_error *pw_save(const char *option, const char *name, pw_bytes data, bool append);
// Is pw_save with another mode than 0600. It may have the bits of 0664.
const pw_error *pw_save_with_mode(const char *option, const char *name, pw_bytes data, bool append, int mode);
// Has the engine make an HTTP request in the background, and warn the user if that fails. The headers are an object of
// strings. It takes the capability network, and returns NULL, or "too_large" if too many requests are waiting.
const pw_error *pw_send(const char *method, const char *url, pw_json headers, pw_bytes body);

// ---- Registering, outside any function, under the name in the manifest: PW_MODULE("hello", run)

#define PW_MODULE(name, function) PW_REGISTER(name, module, function)
#define PW_STRATEGY(name, function) PW_REGISTER(name, strategy, function)
#define PW_CALLBACK(name, function) PW_REGISTER(name, callback, function)
#define PW_FILTER(name, function) PW_REGISTER(name, filter, function)
#define PW_TEST(name, function) PW_REGISTER(name, test, function)
#define PW_LOOKUP(name, function) PW_REGISTER(name, lookup, function)
#define PW_INVENTORY(name, function) PW_REGISTER(name, inventory, function)

typedef struct pw_plugin {
    const char *kind, *name;
    pw_module *module;
    pw_strategy *strategy;
    pw_callback *callback;
    pw_function *filter, *test, *lookup, *inventory;
    struct pw_plugin *next;
} pw_plugin;

void pw_register(pw_plugin *plugin);

#define PW_REGISTER(NAME, KIND, FUNCTION)                                                                              \
    __attribute__((constructor)) static void pw_register_##FUNCTION(void) {                                            \
        static pw_plugin plugin = {.kind = #KIND, .name = (NAME), .KIND = (FUNCTION)};                                 \
        pw_register(&plugin);                                                                                          \
    }

#endif

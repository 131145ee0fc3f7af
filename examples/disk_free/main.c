// The module disk_free fails if a file system has less room than a play is about to need.
#include "playwarden/playwarden.h"

static bool run(pw_call *call) {
    pw_json path = pw_get(call->args, "path"), reply;
    if (!pw_op(call, "space", pw_object("path", path), &reply)) {
        return false;
    }
    pw_json space = pw_get(reply, "space");
    long long available = pw_as_int(pw_get(space, "blocks_available")) * pw_as_int(pw_get(space, "fragment_size"));
    long long needed = pw_as_int(pw_get(call->args, "at_least"));
    pw_set(&call->result, "available", pw_int(available));
    if (available < needed) {
        return pw_fail(call, "%s has %lld bytes free, and needs %lld", pw_as_str(path), available, needed);
    }
    return true;
}

PW_MODULE("disk_free", run)

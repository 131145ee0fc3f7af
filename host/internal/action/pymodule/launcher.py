"""Runs one Python module on a target, from the files that the engine keeps there.

The interpreter reads this text on standard input, followed by a call of main. It must work from Python 3.6 on.

Each file is kept once in the store, under its hash and with its bytecode. A module's tree is a folder of hard links to
those, laid out for importing.
"""

import sys

# Nothing is to be imported from the working folder.
sys.path[:] = [place for place in sys.path if place]

import contextlib
import json
import os
import runpy
import stat
from typing import Any


def make_private(folder: str) -> None:
    """Makes sure that nobody else can have put code into a folder."""
    os.makedirs(folder, mode=0o700, exist_ok=True)
    found = os.lstat(folder)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        sys.exit(folder + " is not a private folder of this user")


def is_whole(path: str, size: int) -> bool:
    """Tells whether a file has survived crashes, and the programs that clean temporary folders."""
    try:
        return os.stat(path).st_size == size
    except OSError:
        return False


def draft_of(path: str) -> str:
    """Returns the name under which a file is made, as other modules may be making it too."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    return path + "." + os.urandom(8).hex()


def keep(path: str, packed: str) -> None:
    """Puts a file that the engine sent into the store."""
    import binascii
    import zlib

    draft = draft_of(path)
    with open(draft, "wb") as file:
        file.write(zlib.decompress(binascii.a2b_base64(packed)))
    os.replace(draft, path)


def link(kept: str, path: str) -> None:
    """Gives a file of the store a name in a tree."""
    draft = draft_of(path)
    try:
        os.link(kept, draft)
    except OSError:
        import shutil

        shutil.copy2(kept, draft)
    os.replace(draft, path)
    # A rename between two names of one file leaves both.
    with contextlib.suppress(FileNotFoundError):
        os.remove(draft)


def link_bytecode(kept: str, path: str) -> None:
    """Spares each module the compiling of the files that it shares with others."""
    import py_compile
    from importlib.util import cache_from_source

    # Whatever goes wrong here, the import either reports or does without.
    with contextlib.suppress(OSError, py_compile.PyCompileError):
        if not os.path.exists(cache_from_source(kept)):
            py_compile.compile(kept, doraise=True)
        link(cache_from_source(kept), cache_from_source(path))


def assemble(request: "dict[str, Any]") -> "list[str]":
    """Completes the module's tree as far as it can, and returns the hashes of the files that the store lacks."""
    make_private(os.path.dirname(request["store"]))
    missing = []
    for name, digest, size in request["files"]:
        path = os.path.join(request["tree"], name)
        if is_whole(path, size):
            continue
        kept = os.path.join(request["store"], digest + ".py")
        if not is_whole(kept, size):
            if digest not in request["content"]:
                missing.append(digest)
                continue
            keep(kept, request["content"][digest])
        link(kept, path)
        link_bytecode(kept, path)
    return missing


def run(tree: str, module: str, args: "dict[str, Any]") -> None:
    """Hands module_utils the arguments, and runs the module as a script."""
    sys.path.insert(0, tree)
    __import__("ansible.module_utils.basic")
    basic = vars(sys.modules["ansible.module_utils.basic"])

    # Each version refuses the internal arguments that it does not know.
    known = ["_ansible_" + name for name in basic["PASS_VARS"]]
    args = {name: value for name, value in args.items() if name in known or not name.startswith("_ansible_")}
    basic["_ANSIBLE_ARGS"] = json.dumps({"ANSIBLE_MODULE_ARGS": args}).encode()
    basic["_ANSIBLE_PROFILE"] = "legacy"
    # A module that respawns under another interpreter finds itself again through these two names.
    runpy.run_module(module, {"_module_fqn": module, "_modlib_path": tree}, "__main__", alter_sys=True)


def main(text: str) -> None:
    """Runs the module. If files are missing, or there are no arguments, it only prints the mark and what is missing."""
    request = json.loads(text)
    missing = assemble(request)
    if missing or not request["args"]:
        print("\n" + request["mark"], *missing)
        return
    # The engine removes the trees that look old.
    os.utime(request["tree"])
    try:
        run(request["tree"], request["module"], json.loads(request["args"]))
    except Exception as error:  # noqa: BLE001 - whatever a module raises is its failure.
        import traceback

        message = f"the module raised {type(error).__name__}: {error}"
        print("\n" + json.dumps({"failed": True, "msg": message, "module_stderr": traceback.format_exc()}))
        sys.exit(1)

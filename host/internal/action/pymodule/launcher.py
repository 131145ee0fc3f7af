"""Runs one Python module on a target, from the files that the engine keeps there.

The Go package forkserver calls prepare or warm_up, and then main. It must work from Python 3.6 on.

Each file is kept once in the store, under its hash and with its bytecode. A module's tree is a folder of hard links to
those, laid out for importing.
"""

import sys

# Nothing is to be imported from the working folder.
sys.path[:] = [place for place in sys.path if place]

import contextlib
import functools
import gc
import importlib.util
import json
import os
import stat
import types
from collections.abc import Sequence
from typing import Any

# What every call imports, though some of it only with certain versions of ansible-core.
COMMON = (
    "ansible.module_utils._internal._json._profiles._module_legacy_c2m",
    "ansible.module_utils._internal._json._profiles._module_legacy_m2c",
)

# In a warm interpreter: the tree that module_utils seem to come from, their functions, and the names that it has tried
# to import.
current_tree = ""
imported_code: "list[types.CodeType]" = []
tried: "set[str]" = set()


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

    # Whatever goes wrong here, the import either reports or does without.
    with contextlib.suppress(OSError, py_compile.PyCompileError):
        if not os.path.exists(importlib.util.cache_from_source(kept)):
            py_compile.compile(kept, doraise=True)
        link(importlib.util.cache_from_source(kept), importlib.util.cache_from_source(path))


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


def prepare(text: str) -> "dict[str, Any]":
    """Returns the request, with the hashes of the files that it cannot run without."""
    request: dict[str, Any] = json.loads(text)
    request["missing"] = assemble(request)
    return request


@functools.lru_cache(maxsize=1)
def load(module: str) -> "tuple[Any, types.CodeType]":
    """Returns a module's spec and its code. Nothing runs but the packages above it, which are empty."""
    spec: Any = importlib.util.find_spec(module)
    return spec, spec.loader.get_code(module)


def move_imports(old: str, new: str) -> None:
    """Makes what was imported from one tree look as if it came from another, which has the same files among its own.

    Packages then find the new tree's other files. And module_utils go by their own paths to respawn a module, and to
    tell whose code has deprecated something.
    """
    import _imp
    import pathlib

    def moved(value: Any) -> Any:
        if type(value) is str and (value + "/").startswith(old + "/"):
            return new + value[len(old) :]
        return type(value)(moved(str(value))) if type(value) is pathlib.PosixPath else value

    # The empty packages above a module are its tree's own.
    for name in list(sys.modules):
        if name.startswith(("ansible_collections", "ansible.legacy", "ansible.modules")):
            del sys.modules[name]
    for name in ("legacy", "modules"):
        vars(sys.modules["ansible"]).pop(name, None)
    load.cache_clear()
    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] != "ansible" or type(module) is not types.ModuleType:
            continue
        names = vars(module)
        names.update({key: moved(value) for key, value in names.items()})
        if names.get("__path__"):
            names["__path__"][:] = map(moved, names["__path__"])
        if module.__spec__:
            module.__spec__.origin = moved(module.__spec__.origin)
    for code in imported_code:
        _imp._fix_co_filename(code, moved(code.co_filename))  # type: ignore[attr-defined]


def warm_up(text: str) -> "tuple[dict[str, Any], str]":
    """Prepares a request in the interpreter that will fork for it, and imports what calls can share."""
    global current_tree
    request = prepare(text)
    tree, folder = request["tree"], os.path.dirname(request["store"]) + "/"
    if request["missing"]:
        return request, folder
    if not current_tree:
        sys.path.insert(0, tree)
        __import__("ansible.module_utils.basic")
        preload(COMMON)
        functions = (made for made in gc.get_objects() if type(made) is types.FunctionType)
        imported_code.extend(made.__code__ for made in functions if made.__code__.co_filename.startswith(tree))
    elif tree != current_tree:
        move_imports(current_tree, tree)
    current_tree = tree
    preload(request.get("preload", ()))
    with contextlib.suppress(Exception):  # The call reports it.
        load(request["module"])
    return request, folder


def preload(names: "Sequence[str]") -> None:
    """Imports what can be imported. The call that needs the rest meets the error itself."""
    for name in names:
        if name not in tried:
            tried.add(name)
            with contextlib.suppress(Exception):
                __import__(name)


def run(tree: str, module: str, args: "dict[str, Any]") -> None:
    """Hands module_utils the arguments, and runs the module as a script."""
    if not current_tree:
        sys.path.insert(0, tree)
    __import__("ansible.module_utils.basic")
    basic = vars(sys.modules["ansible.module_utils.basic"])

    # Each version refuses the internal arguments that it does not know.
    known = ["_ansible_" + name for name in basic["PASS_VARS"]]
    args = {name: value for name, value in args.items() if name in known or not name.startswith("_ansible_")}
    basic["_ANSIBLE_ARGS"] = json.dumps({"ANSIBLE_MODULE_ARGS": args}).encode()
    basic["_ANSIBLE_PROFILE"] = "legacy"
    spec, code = load(module)
    script = importlib.util.module_from_spec(spec)
    # A module that respawns under another interpreter finds itself again through the last two names.
    vars(script).update(__name__="__main__", _module_fqn=module, _modlib_path=tree)
    launcher, sys.modules["__main__"], sys.argv[0] = sys.modules["__main__"], script, spec.origin
    try:
        exec(code, vars(script))  # noqa: S102 - this is the module.
    finally:
        sys.modules["__main__"] = launcher


def main(request: "dict[str, Any]", args: str) -> None:
    """Runs the module. If files are missing, or there are no arguments, it only prints the mark and what is missing."""
    if request["missing"] or not args:
        print("\n" + request["mark"], *request["missing"])
        return
    # The engine removes the trees that look old.
    os.utime(request["tree"])
    try:
        run(request["tree"], request["module"], json.loads(args))
    except Exception as error:  # noqa: BLE001 - whatever a module raises is its failure.
        import traceback

        message = f"the module raised {type(error).__name__}: {error}"
        print("\n" + json.dumps({"failed": True, "msg": message, "module_stderr": traceback.format_exc()}))
        sys.exit(1)

"""Forks a process for each call of a Python program, so that the program's imports are paid for once.

The interpreter reads the program on standard input, then this text, then a call of serve. It must compile from
Python 3.6 on. Descriptor 3 is the control socket. Each message on it brings a call's own socket and its two outputs:

    agent   the setup, as a length and so many bytes
    server  {"watch": [...]}   the files that its state has come to rest on
    child   {"pid": ...}       it has a session of its own, and has done nothing yet
    agent   the input, which the server never sees
    server  {"exit": ...}

On any error the server closes the call's socket, and the agent runs the call in a new interpreter.
"""

import array
import atexit
import contextlib
import gc
import io
import json
import os
import select
import signal
import site
import socket
import sys
from collections.abc import Callable
from typing import Any, NoReturn

# What the C library, OpenSSL, libselinux and Python read once in a process's life.
READ_ONCE = (
    "/etc/localtime",
    "/etc/nsswitch.conf",
    "/etc/resolv.conf",
    "/etc/os-release",
    "/etc/ld.so.cache",
    "/etc/ld.so.preload",
    "/etc/selinux/config",
    "/etc/ssl/openssl.cnf",
    "/etc/pki/tls/openssl.cnf",
    "/etc/crypto-policies/back-ends/opensslcnf.config",
    "/usr/lib/locale",
    "/usr/lib/locale/locale-archive",
)


def installed_in(folder: str) -> "list[str]":
    """Returns the files of a folder on the import path that say what is installed, and are rewritten in place."""
    found = []
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            path = os.path.join(folder, name)
            if name.endswith((".egg-info", ".egg-link", ".pth")):
                found.append(os.path.join(path, "PKG-INFO") if os.path.isdir(path) else path)
            if name.endswith(".pth"):
                # A folder that it names joins the import path once it exists.
                with contextlib.suppress(OSError), open(path, errors="replace") as lines:
                    named = [line.rstrip() for line in lines if not line.startswith(("#", "import ", "import\t"))]
                    found += [os.path.join(folder, line) for line in named]
    return found


def files_in_use() -> "set[str]":
    """Returns the paths whose change would make a new interpreter differ from this one. Not all of them exist."""
    beside = os.path.dirname(sys.executable)
    paths = {sys.executable, beside + "/pyvenv.cfg", os.path.dirname(beside) + "/pyvenv.cfg", *READ_ONCE}
    paths.update(os.environ.get(name, "").lstrip(":") for name in ("OPENSSL_CONF", "TZ"))
    paths.update(sys.path_importer_cache)
    for folder in [*sys.path, site.getusersitepackages(), *site.getsitepackages()]:
        paths.update([folder, *installed_in(folder)])
    # getattr would make a lazy module import what it stands for.
    paths.update(getattr(module, "__dict__", {}).get("__file__") or "" for module in list(sys.modules.values()))
    with open("/proc/self/maps", errors="surrogateescape") as maps:
        paths.update(line.split(None, 5)[-1].rstrip("\n") for line in maps)
    return {path for path in paths if path.startswith("/")}


def receive_text(channel: socket.socket) -> str:
    """Reads one text, and nothing that follows it."""

    def exactly(size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            part = channel.recv(size - len(data))
            if not part:
                raise EOFError
            data += part
        return bytes(data)

    return exactly(int.from_bytes(exactly(4), "big")).decode()


def tell(channel: socket.socket, **message: object) -> None:
    """Sends the agent one line."""
    channel.sendall(json.dumps(message).encode() + b"\n")


def exit_code_of(work: "Callable[[], None]") -> int:
    """Runs a function, and treats its end as the interpreter treats a script's."""
    try:
        work()
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return (stop.code or 0) & 0xFF
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:  # noqa: BLE001 - nothing may unwind into the server's loop.
        sys.excepthook(type(error), error, error.__traceback__)
        return 1
    return 0


def shut_down(inherited: "set[str]") -> None:
    """Does what a program relies on at exit. The interpreter's own way would also take apart all that was inherited,
    which costs more than most calls do."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    # The collector lists only what this process has made, and may close a file before its buffer.
    for made in gc.get_objects():
        if issubclass(type(made), (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)):
            with contextlib.suppress(OSError, ValueError):
                made.flush()
    made = None
    for name in set(sys.modules) - inherited:
        del sys.modules[name]
        package, _, inner = name.rpartition(".")
        if package in inherited:
            getattr(sys.modules.get(package), "__dict__", {}).pop(inner, None)
    gc.collect()


def flush_outputs() -> None:
    """Empties the buffers of the standard streams, whatever the program has put in their place."""
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(Exception):
            if stream is not None:
                stream.flush()


class Server:
    """The state of the process that forks."""

    def __init__(self, warm_up: "Callable[[str], tuple[Any, str]]", main: "Callable[[Any, str], None]") -> None:
        self.warm_up, self.main = warm_up, main
        self.control = socket.socket(fileno=3)
        self.control.set_inheritable(False)
        self.running: dict[int, socket.socket] = {}
        self.modules: set[str] = set()
        self.watched: set[str] = set()
        self.woken, self.waker = os.pipe()
        os.set_blocking(self.waker, False)
        signal.set_wakeup_fd(self.waker)
        self.on_child = signal.signal(signal.SIGCHLD, lambda *_: None)

    def loop(self) -> None:
        """Serves until the agent has gone."""
        while True:
            ready, _, _ = select.select([self.woken, self.control.fileno()], [], [])
            if self.woken in ready:
                os.read(self.woken, 4096)
                self.reap()
                continue
            descriptors = array.array("i")
            message, rights, _, _ = self.control.recvmsg(1, socket.CMSG_SPACE(3 * descriptors.itemsize))
            if not message:
                return
            descriptors.frombytes(rights[0][2])
            channel = socket.socket(fileno=descriptors[0])
            try:
                self.start(channel, descriptors[1:].tolist())
            except (Exception, SystemExit):  # noqa: BLE001 - a new interpreter reports it, and other calls run on.
                channel.close()
            for output in descriptors[1:]:
                os.close(output)

    def start(self, channel: socket.socket, outputs: "list[int]") -> None:
        """Forks for one call."""
        state, own_folder = self.warm_up(receive_text(channel))
        if len(os.listdir("/proc/self/task")) > 1:
            raise RuntimeError("a fork would lack the other threads")
        fresh: set[str] = set()
        if len(sys.modules) != len(self.modules):
            fresh = {path for path in files_in_use() - self.watched if not path.startswith(own_folder)}
            self.watched |= fresh
            self.modules = set(sys.modules)
        tell(channel, watch=[os.fsencode(path).hex() for path in fresh])
        flush_outputs()
        # A child's collector would otherwise copy every page that it inherits.
        gc.freeze()
        pid = os.fork()
        if pid == 0:
            self.run(channel, outputs, state)
        self.running[pid] = channel

    def run(self, channel: socket.socket, outputs: "list[int]", state: object) -> NoReturn:
        """Is the child: it sheds all that is the server's, and runs the call."""
        code = 1
        try:
            os.setsid()
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, self.on_child)
            for other in (self.control, *self.running.values()):
                other.close()
            os.dup2(outputs[0], 1)
            os.dup2(outputs[1], 2)
            for descriptor in (self.woken, self.waker, *outputs):
                os.close(descriptor)
            tell(channel, pid=os.getpid())
            text = receive_text(channel)
            channel.close()
            gc.enable()
            code = exit_code_of(lambda: self.main(state, text))
            shut_down(self.modules)
        finally:
            flush_outputs()
            os._exit(code)

    def reap(self) -> None:
        """Reports the calls that have ended."""
        for pid in list(self.running):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
                with contextlib.suppress(OSError), self.running.pop(pid) as channel:
                    tell(channel, exit=code)


def serve(warm_up: "Callable[[str], tuple[Any, str]]", main: "Callable[[Any, str], None]") -> None:
    """Serves calls. Those that outlive the agent are asked to end, like any program that it started."""
    if not hasattr(gc, "freeze"):  # Before Python 3.7, a fork also keeps the state of random.
        return
    # Imports make little garbage, and looking for it is a good part of their time.
    gc.disable()
    server = Server(warm_up, main)
    try:
        server.loop()
    finally:
        for pid in server.running:
            os.kill(pid, signal.SIGTERM)
        os._exit(0)

"""Runs one callback: turns the engine's events into calls of its methods, and collects what it prints."""

from __future__ import annotations

import importlib
import io
import json
import sys
import time
from collections.abc import Iterator
from typing import Any

from playwarden_helper import Helper
from playwarden_playbook import Objects
from playwarden_standins import Templar
from playwarden_wire import Engine, Message

STDOUT, STDERR = 1, 2
PROGRESS_SECONDS = 0.1
# The ends of the methods' names, by status.
ENDINGS = {"ok": "ok", "changed": "ok", "failed": "failed", "skipped": "skipped", "unreachable": "unreachable"}


class Capture(io.RawIOBase):
    """One of the two streams. Both add to the same list, which keeps their order."""

    name = "<captured>"

    def __init__(self, stream: int, printed: list[Any]) -> None:
        self.stream, self.printed = stream, printed

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.printed[-2:-1] == [self.stream]:
            self.printed[-1] += data
        else:
            self.printed += [self.stream, bytearray(data)]
        return len(data)


class Server(Helper):
    """Serves the requests for one callback."""

    def __init__(self, engine: Engine, setup: Message) -> None:
        super().__init__(engine, setup)
        # ansible-core's own classes need its own templar, so they are imported first.
        for module in ("playbook", "vars.manager", "plugins.callback"):
            importlib.import_module("ansible." + module)
        Templar.install(self)
        if self.marks_templates:
            engine.is_template = self.is_trusted
        self.printed: list[Any] = []
        # They stay in place for good, since callbacks keep them from when they are imported.
        sys.stdout, sys.stderr = (
            io.TextIOWrapper(Capture(stream, self.printed), encoding="utf-8", errors="replace", write_through=True)
            for stream in (STDOUT, STDERR)
        )

    def work(self, request: Message) -> Any:
        if request["do"] == "load":
            # A callback may read the command line as it is imported, so that waits for the start.
            return None
        given = self.engine.decode(request["given"])
        if request["do"] == "start":
            self.start(request, *given)
        else:
            reported = time.monotonic()
            for text, fields in given[0]:
                self.tell(json.loads(text, object_hook=self.inert), fields)
                # The time limit is for each event, or a slow callback with a backlog would be taken for hung.
                if time.monotonic() - reported > PROGRESS_SECONDS:
                    self.engine.send({"progress": True})
                    reported = time.monotonic()
        printed = self.printed.copy()
        self.printed.clear()
        return printed

    def inert(self, entries: dict[str, Any]) -> dict[str, Any]:
        return entries if self.marks_templates else {key: self.mark(value) for key, value in entries.items()}

    def mark(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.mark(item) for item in value]
        return self.engine.inert(value) if isinstance(value, str) else value

    def start(self, request: Message, flags: dict[str, Any], verbosity: int, columns: int, prints: bool) -> None:
        context = importlib.import_module("ansible.context")
        vars(context)["CLIARGS"] = importlib.import_module("ansible.utils.context_objects").CLIArgs(flags)
        self.display.verbosity, self.display.columns, self.prints = verbosity, columns - 1, prints
        self.objects = Objects(self, flags["inventory"])
        kind = self.plugin("callback", request["name"], request["path"], class_only=True)
        self.callback = None
        # Only one callback prints the run.
        if prints or getattr(kind, "CALLBACK_TYPE", "") != "stdout":
            self.callback = self.plugin("callback", request["name"], request["path"])
            getattr(self.callback, "_init_callback_methods", lambda: None)()
            self.callback.set_options()

    def tell(self, event: Message, fields: Any) -> None:
        if self.callback is None or getattr(self.callback, "disabled", False):
            return
        if event["type"] == "notice" and self.prints:
            self.display.display(event["message"])
        # Since 2.19, a method that the callback does not have itself is not called.
        own = getattr(self.callback, "_implemented_callback_methods", None)
        for name, args, options in self.calls(event, fields):
            self.callback._current_task_result = args[0] if args and hasattr(args[0], "is_changed") else None
            for method in (name, "v2_on_any"):
                if own is None or method in own:
                    getattr(self.callback, method)(*args, **options)
        # One that silences the default callback's start of a play, as tasks_only does, still needs what that sets.
        if event["type"] == "play_start" and getattr(self.callback, "_play", False) is None:
            self.callback._play = self.objects.plays[-1]
        if event["type"] in ("play_start", "recap"):
            self.objects.inventory.send_changes()

    def calls(self, event: Message, fields: Any) -> Iterator[tuple[str, list[Any], dict[str, Any]]]:
        """Yield the methods that an event stands for, with their arguments."""
        objects, kind = self.objects, event["type"]
        if kind == "playbook_start":
            yield "v2_playbook_on_start", [objects.playbook(event["path"])], {}
        elif kind == "play_start":
            yield "v2_playbook_on_play_start", [objects.play(event["play"], fields)], {}
        elif kind == "no_hosts_matched":
            yield "v2_playbook_on_no_hosts_matched", [], {}
        elif kind == "no_hosts_left":
            yield "v2_playbook_on_no_hosts_remaining", [], {}
        elif kind == "task_start" and event["task"].get("handler"):
            yield "v2_playbook_on_handler_task_start", [objects.task(event["task_id"], event["task"], fields)], {}
        elif kind == "task_start":
            yield (
                "v2_playbook_on_task_start",
                [objects.task(event["task_id"], event["task"], fields)],
                {"is_conditional": False},
            )
        elif kind == "host_start":
            yield "v2_runner_on_start", [objects.inventory.host(event["host"]), objects.tasks[event["task_id"]]], {}
        elif kind == "include":
            yield "v2_playbook_on_include", [objects.included_file(event)], {}
        elif kind == "notify":
            yield "v2_playbook_on_notify", [objects.handler(event["label"]), objects.inventory.host(event["host"])], {}
        elif kind == "recap":
            yield "v2_playbook_on_stats", [objects.stats(event["recap"])], {}
        elif kind in ("result", "item", "retry", "async_poll", "async_end"):
            if event.get("diff"):
                yield "v2_on_file_diff", [objects.result(event)], {}
            name = method_for(event)
            options = {"ignore_errors": event.get("ignored", False)} if name == "v2_runner_on_failed" else {}
            yield name, [objects.result(event)], options


def method_for(event: Message) -> str:
    """Return the name of the method that takes an event's result."""
    ending = ENDINGS.get(event.get("status", ""), "ok")
    return {
        "result": "v2_runner_on_" + ending,
        "item": "v2_runner_item_on_" + ending.replace("unreachable", "failed"),
        "retry": "v2_runner_retry",
        "async_poll": "v2_runner_on_async_poll",
        "async_end": "v2_runner_on_async_" + ("failed" if event.get("result", {}).get("failed") else "ok"),
    }[event["type"]]

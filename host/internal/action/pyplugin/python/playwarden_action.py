"""Runs action plugins on ansible-core's own ActionBase, with the engine behind its task, connection and templar."""

from __future__ import annotations

import copy
import importlib
import os
import shlex
import signal
import sys
from typing import Any

from playwarden_connection import Connection, PlayContext
from playwarden_helper import Helper, PluginError
from playwarden_standins import Role, StandIn, Templar, Variables, lack, scope_of
from playwarden_wire import Engine, Message


class Task(StandIn):
    """The task, with its keywords worked out."""

    ORIGINAL = "ansible.playbook.task.Task"
    OWN = ("_parent", "_ds", "_loader", "_variable_manager", "implicit", "untemplated_args")

    def __init__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        self._role = Role(*fields["_role"]) if fields["_role"] else None

    def __getattr__(self, name: str) -> Any:
        for value in [] if name.startswith("_") else self.helper.ask("keyword", name):
            setattr(self, name, value)
            return value
        return super().__getattr__(name)

    def __repr__(self) -> str:
        return f"TASK: {self.get_name()}"

    def copy(self, exclude_parent: bool = False, exclude_tasks: bool = False) -> Task:
        twin = copy.copy(self)
        vars(twin).update(args=copy.copy(self.args), environment=list(self.environment))
        return twin

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return str(self._title)

    def get_path(self) -> str:
        return str(self._path)

    def get_search_path(self) -> list[str]:
        return list(self._search_path)


class EngineLookup:
    """A lookup, as a plugin gets it from ansible-core's loader."""

    def __init__(self, helper: Helper, name: str) -> None:
        self.helper, self.name = helper, name

    def run(self, terms: list[Any], variables: Any = None, **options: Any) -> Any:
        return self.helper.ask("lookup", self.name, list(terms), options=options, **scope_of(variables or {}))


class Server(Helper):
    """Serves the requests for action plugins."""

    def __init__(self, engine: Engine, setup: Message) -> None:
        super().__init__(engine, setup)
        self.base = importlib.import_module("ansible.plugins.action").ActionBase
        self.classes: dict[str, Any] = {}
        Templar.install(self)
        if self.marks_templates:
            engine.is_template = self.is_trusted
        self.display.display = lambda msg, *_args, **options: self.say(msg, options.get("log_only", False))
        self.base._execute_module = lambda action, *args, **kwargs: self.execute_module(action, *args, **kwargs)
        self.base._configure_module = lambda *_args, **_kwargs: lack(engine, "ActionBase._configure_module")
        self.load_action, self.loader("action").get = self.loader("action").get, self.action
        self.loader("lookup").get = lambda name, *_args, **_kwargs: EngineLookup(self, name)
        for kind in ("connection", "become"):
            self.loader(kind).get = lambda *_args, kind=kind, **_kwargs: lack(engine, f"{kind}_loader")
        # What is imported here need not be for each call.
        self.loader("shell").get("sh")

    def say(self, message: object, log_only: bool) -> None:
        if not log_only:
            self.engine.send({"say": str(message)})

    def serve(self, request: Message) -> Message | None:
        """Run a task in a child, as ansible-core does, so that it leaves nothing behind for the next."""
        if request["do"] != "run":
            return super().serve(request)
        reader, writer = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                self.engine.send(super().serve(request) or {})
                sys.stdout.flush()
                os.write(writer, b"!")
            finally:
                os._exit(0)
        os.close(writer)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        os.set_blocking(reader, False)
        with os.fdopen(reader, "rb", buffering=0) as answered:
            if answered.read(1):
                return None
        # The child may have ended in the middle of a message, so the helper ends in the same way.
        if code < 0:
            if -code != signal.SIGKILL:
                signal.signal(-code, signal.SIG_DFL)
            os.kill(os.getpid(), -code)
        os._exit(code)

    def work(self, request: Message) -> Any:
        name = request["name"]
        if request["do"] == "load":
            self.classes[name] = self.load_action(name, class_only=True)
            if self.classes[name] is None:
                raise PluginError(f"ansible-core could not load it from {request['path']}")
            return None
        fields, settings, remote, basedir, self.display.verbosity = self.engine.decode(request["given"])
        opened = watch_files()
        task, context, variables, files = Task(fields), PlayContext(settings), Variables(remote), self.files(basedir)
        if "_raw_params" in task.args and not getattr(self.classes[name], "supports_raw_params", True):
            raise PluginError("it takes no free-form text; write each parameter as name=value")
        action = self.load_action(
            name,
            task=task,
            connection=Connection(context),
            play_context=context,
            loader=files,
            templar=Templar(files, variables),
            shared_loader_obj=self.loaders,
        )
        try:
            result, raised = self.run(action, variables)
        finally:
            files.cleanup_all_tmp_files()
            action.cleanup()
        return [result, raised, [path for path in list(opened) if os.path.isfile(path)]]

    def run(self, action: Any, variables: Variables) -> tuple[dict[str, Any], bool]:
        """Return a plugin's result, and whether an exception gave it."""
        try:
            result = action.run(task_vars=variables)
        except self.errors.AnsibleAction as verdict:
            result = dict(verdict.result_contribution if hasattr(verdict, "result_contribution") else verdict.result)
            result.pop("exception", None)
            return {"msg": str(verdict)} | result, True
        except self.errors.AnsibleConnectionFailure as lost:
            return {"unreachable": True, "msg": str(lost)}, True
        if not isinstance(result, dict):
            raise PluginError(f"it must return a dict, not a value of the type {type(result).__name__}")
        return result, False

    def execute_module(
        self,
        action: Any,
        module_name: str | None = None,
        module_args: dict[str, Any] | None = None,
        tmp: object = None,
        task_vars: object = None,
        persist_files: bool = False,
        delete_remote_tmp: object = None,
        wrap_async: bool = False,
        ignore_unknown_opts: bool = False,
    ) -> Any:
        task = action._task
        if module_args and module_args.get("_diff_peek"):
            return peek(action, module_args["path"])
        return self.ask(
            "module",
            module_name or task.action,
            arguments=task.args if module_args is None else module_args,
            job=task.async_val if wrap_async else 0,
            lenient=ignore_unknown_opts,
            **modes_of(action),
        )

    def action(self, name: str, *args: Any, **options: Any) -> Any:
        """Return the action that a plugin hands over to, as ansible-core's loader does."""
        is_normal = name in ("normal", "ansible.legacy.normal", "ansible.builtin.normal")
        python_name = name if is_normal else self.ask("find_action", name)
        if python_name is None:
            return None
        if python_name:
            return self.load_action(python_name, *args, **options)

        def run(action: Any, tmp: object = None, task_vars: Any = None) -> Any:
            variables = action._templar.available_variables
            if task_vars is not None and name.rpartition(".")[2] == "template":
                variables = task_vars
            return self.ask(
                "action",
                name,
                arguments=action._task.args,
                job=action._task.async_val,
                **modes_of(action),
                **scope_of(variables),
            )

        handed_over = type("ActionModule", (self.base,), {"run": run})
        options.pop("collection_list", None)
        return handed_over if options.pop("class_only", False) else handed_over(*args, **options)


def peek(action: Any, path: str) -> dict[str, Any]:
    """Answer what ActionBase asks of the module file before it makes a diff."""
    stat = action._execute_remote_stat(path, {}, follow=True, checksum=False)
    if not stat["exists"]:
        return {"state": "absent"}
    start = action._low_level_execute_command("head -c 8192 <" + shlex.quote(stat["path"]))["stdout"]
    return {"state": "directory" if stat["isdir"] else "file", "size": stat["size"], "appears_binary": "\0" in start}


def modes_of(action: Any) -> dict[str, Any]:
    """Return what a plugin may have changed on its task or connection before it runs a module."""
    task = action._task
    environment: dict[str, Any] = {}
    for level in task.environment if isinstance(task.environment, list) else [task.environment]:
        environment.update(action._templar.template(level) or {})
    become = action._connection.become is not None
    return {"check": task.check_mode, "diff": task.diff, "environment": environment, "become": become}


def watch_files() -> dict[str, None]:
    """Collect the files that a plugin reads from now on, since a resumed run must notice if they change."""
    opened: dict[str, None] = {}
    own = ("/proc/", "/sys/", sys.prefix + "/lib/", os.environ["ANSIBLE_LOCAL_TEMP"])

    def note(event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(args[0], int) and not args[2] & (os.O_WRONLY | os.O_RDWR):
            path = os.path.abspath(os.fsdecode(args[0]))
            if not path.startswith(own) and not path.endswith((".py", ".pyc")):
                opened[path] = None

    sys.addaudithook(note)
    return opened

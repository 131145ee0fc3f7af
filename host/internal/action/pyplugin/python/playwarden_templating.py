"""Runs filters, tests and lookups for the engine, through the plugin loaders of the user's ansible-core."""

from __future__ import annotations

import collections
import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any

import jinja2
import jinja2.nodes
import jinja2.runtime
from playwarden_helper import Helper, PluginError
from playwarden_wire import Engine, Message, Missing, Remote

# With one of these words, a template can read variables that it does not name.
READS_ANY_VARIABLE = {"include", "import", "extends", "template", "vars", "varnames"}


class Borrowed(dict[str, Any]):
    """The engine's filters or tests, for a plugin that calls them through its Jinja environment."""

    def __init__(self, engine: Engine, kind: str) -> None:
        super().__init__()
        self.engine, self.kind = engine, kind

    def __contains__(self, name: object) -> bool:
        return bool(self.engine.ask("test", self.kind, [name]))

    def __missing__(self, name: str) -> Callable[..., Any]:
        if name not in self:
            raise KeyError(name)
        return lambda *args, **kwargs: self.engine.ask(self.kind, name, args, kwargs)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


class Server(Helper):
    """Serves the requests for filters, tests and lookups."""

    def __init__(self, engine: Engine, setup: Message) -> None:
        super().__init__(engine, setup)
        self.plugins: dict[tuple[str, str], Any] = {}
        # variables holds those of each call that is under way, the innermost last.
        self.variables: list[collections.ChainMap[str, Any]] = []
        self.environment = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True)
        self.environment.filters = Borrowed(engine, "filter")
        self.environment.tests = Borrowed(engine, "test")
        if self.marks_templates:
            engine.settle = self.render_trusted
            for name in ("template", "evaluate_expression", "evaluate_conditional"):
                setattr(self.templates.Templar, name, self.with_variables(getattr(self.templates.Templar, name)))

    def serve(self, request: Message) -> Message | None:
        depth = len(self.variables)
        try:
            return super().serve(request)
        finally:
            del self.variables[depth:]

    def work(self, request: Message) -> Any:
        kind = request["kind"]
        if request["do"] == "names":
            return [self.names(kind, path) for path in request["files"]]
        if request["do"] == "load":
            self.load(kind, request["name"], request["path"])
            return None
        args, kwargs, remote = self.engine.decode(request["given"])
        assert isinstance(remote, Remote)
        # Plugins copy all variables, and must not fail for one that they never use.
        remote.strict = False
        self.variables.append(collections.ChainMap({}, remote))  # type: ignore[arg-type]
        if kind == "lookup":
            return self.look_up(request, args, kwargs)
        result = self.apply(request, list(list.__iter__(args)), dict(dict.items(kwargs)))
        return bool(result) if kind == "test" else result

    def names(self, kind: str, path: str) -> list[str]:
        """Run a file, and return the names of its filters or tests."""
        _, in_collection, inner = path.rpartition("/ansible_collections/")
        try:
            if in_collection and inner.split("/")[2:4] == ["plugins", kind]:
                module = importlib.import_module("ansible_collections." + inner.removesuffix(".py").replace("/", "."))
            else:
                name = f"ansible.plugins.{kind}.playwarden_{os.path.basename(path).removesuffix('.py')}"
                spec = importlib.util.spec_from_file_location(name, path)
                assert spec is not None and spec.loader is not None
                sys.modules[name] = module = importlib.util.module_from_spec(spec)
                spec.loader.exec_module(module)
            return list(getattr(getattr(module, kind.title() + "Module")(), kind + "s")())
        except Exception as error:  # noqa: BLE001 - A file may raise anything.
            self.display.warning(f"{path} cannot be loaded, so its {kind}s are left out: {error}")
            return []

    def load(self, kind: str, name: str, path: str) -> None:
        options = {"class_only": True} if kind == "lookup" else {}
        self.plugins[kind, name] = self.plugin(kind, name, path, **options)

    def apply(self, request: Message, args: list[Any], kwargs: dict[str, Any]) -> Any:
        plugin = self.plugins[request["kind"], request["name"]]
        if not getattr(plugin, "accept_args_markers", False):
            for arg in (*args, *kwargs.values()):
                if isinstance(arg, Missing):
                    arg.fail()
        function = plugin.j2_function
        wanted = getattr(getattr(function, "jinja_pass_arg", None), "name", None)
        if wanted == "environment":
            args.insert(0, self.environment)
        elif wanted == "eval_context":
            args.insert(0, jinja2.nodes.EvalContext(self.environment))
        elif wanted == "context":
            args.insert(0, jinja2.runtime.Context(self.environment, self.variables[-1], None, {}))  # type: ignore[arg-type]
        return function(*args, **kwargs)

    def templar(self) -> tuple[Any, Any]:
        """Return a loader of files and a templar, for the call that is under way."""
        files = self.files(self.variables[-1].get("playbook_dir", os.getcwd()))
        return files, self.templates.Templar(loader=files, variables=self.variables[-1])

    def look_up(self, request: Message, terms: list[Any], options: dict[str, Any]) -> Any:
        files, templar = self.templar()
        plugin = self.loader("lookup").get(request["name"], loader=files, templar=templar)
        result = plugin.run(terms, variables=self.variables[-1], **options)
        if not isinstance(result, (list, tuple)):
            raise PluginError(f"it must return a list, not a value of the type {type(result).__name__}")
        return result

    def with_variables(self, method: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap a method of the templar, which takes only a plain dict, so that it gets the variables that it may need."""

        def wrapper(templar: Any, *args: Any, **kwargs: Any) -> Any:
            lazy = templar.available_variables
            if not isinstance(lazy, collections.ChainMap):
                return method(templar, *args, **kwargs)
            words = self.trusted_words([args, kwargs])
            names = [name for name in lazy if name in words or words & READS_ANY_VARIABLE] if words else []
            values = {name: lazy[name] for name in names}
            templar.available_variables = {name: value for name, value in values.items() if not isinstance(value, Missing)}
            try:
                return method(templar, *args, **kwargs)
            finally:
                templar.available_variables = lazy

        return wrapper

    def trusted_words(self, value: Any) -> set[str]:
        if isinstance(value, str):
            return set(re.findall(r"\w+", value)) if self.templates.is_trusted_as_template(value) else set()
        if isinstance(value, Mapping) and not isinstance(value, Remote):
            value = list(value.values())
        return {word for item in value for word in self.trusted_words(item)} if isinstance(value, (list, tuple)) else set()

    def render_trusted(self, text: str) -> Any:
        """Render text that a plugin has marked as a template. The engine never would, and no text of its has the mark."""
        if "{" in text and self.variables and self.templates.is_trusted_as_template(text):
            return self.templar()[1].template(text)
        return text

"""What stands in for ansible-core's variables and templar, and the base of the other stand-ins."""

from __future__ import annotations

import contextlib
import copy
import importlib
import os
from collections import abc
from typing import Any, ClassVar, NoReturn

import jinja2
from playwarden_helper import Helper, PluginError
from playwarden_wire import Engine, Missing, Opaque, Remote, defined


def lack(engine: Engine, name: str) -> NoReturn:
    """Fail the call that is under way, even if the plugin catches the exception."""
    engine.lacking = engine.lacking or f"it uses {name}, an internal of ansible-core that Playwarden lacks"
    raise PluginError(engine.lacking)


class StandIn:
    """Has a part of one of ansible-core's classes, and fails by name for the rest.

    A plain AttributeError would not do: getattr with a default would let the plugin go on with a wrong answer.
    """

    # ORIGINAL is the class's full name. OWN lists what only its instances have. A name that is in neither gives the
    # usual AttributeError.
    ORIGINAL: ClassVar[str]
    OWN: ClassVar[tuple[str, ...]] = ()
    helper: ClassVar[Helper]

    def __getattr__(self, name: str) -> Any:
        module, _, title = self.ORIGINAL.rpartition(".")
        if not name.startswith("__"):
            original = getattr(importlib.import_module(module), title)
            if name in self.OWN or name in dir(original) or name in getattr(original, "fattributes", ()):
                lack(self.helper.engine, f"{title}.{name}")
        raise AttributeError(f"{title!r} object has no attribute {name!r}")


class Role(StandIn):
    ORIGINAL = "ansible.playbook.role.Role"
    OWN = ("_play", "_parents", "_role_vars", "_default_vars", "_role_params", "_metadata")

    def __init__(self, name: str, path: str, collection: str) -> None:
        self._role_name, self._role_path, self._role_collection = name, path, collection or None

    def get_name(self, include_role_fqcn: bool = True) -> str:
        return (
            f"{self._role_collection}.{self._role_name}"
            if self._role_collection and include_role_fqcn
            else self._role_name
        )

    __repr__ = get_name

    def get_role_path(self) -> str:
        return self._role_path


class Variables(dict[str, Any]):
    """Raw variables, each fetched when it is first read. It is a dict, because plugins test for that."""

    def __init__(self, remote: Remote) -> None:
        super().__init__()
        remote.strict = False
        self.remote = remote
        # fetched holds each value as it came, to tell what the plugin has changed since.
        self.fetched: dict[str, Any] = {}
        self.removed: set[str] = set()
        # Python's own C code takes a dict with no entry for empty, whatever its methods say.
        self.get("inventory_hostname")

    def __missing__(self, key: str) -> Any:
        if key in self.removed:
            raise KeyError(key)
        value = self.copy() if key == "vars" else self.remote[key]
        super().__setitem__(key, value)
        if key != "vars":
            self.fetched[key] = self.remote.engine.encode(value)
        return value

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or key not in self.removed and (key == "vars" or key in self.remote)

    def __iter__(self) -> abc.Iterator[str]:
        names = [name for name in self.remote if name not in self.removed]
        return iter(dict.fromkeys(names + [name for name in dict.__iter__(self) if name != "vars"]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return super().__len__() > 0 or len(self) > 0

    def __delitem__(self, key: str) -> None:
        self[key]
        super().__delitem__(key)
        self.removed.add(key)

    def __eq__(self, other: object) -> bool:
        return dict(self.items()) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return repr(dict(self.items()))

    def __or__(self, other: Any) -> Any:
        joined = self.copy()
        joined.update(other)
        return joined

    def __copy__(self) -> Variables:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Variables:
        twin = self.copy()
        twin.update({key: copy.deepcopy(value, memo) for key, value in super().items() if key != "vars"})
        return twin

    def copy(self) -> Variables:
        twin = Variables.__new__(Variables)
        twin.remote, twin.fetched, twin.removed = self.remote, dict(self.fetched), set(self.removed)
        twin.update({key: value for key, value in super().items() if key != "vars"})
        return twin

    def get(self, key: str, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def pop(self, key: str, *default: Any) -> Any:
        if default and key not in self:
            return default[0]
        value = self[key]
        del self[key]
        return value

    def setdefault(self, key: str, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def keys(self) -> Any:
        return abc.KeysView(self)

    def values(self) -> Any:
        return abc.ValuesView(self)

    def items(self) -> Any:
        return abc.ItemsView(self)

    def changes(self) -> dict[str, Any]:
        """Return what the plugin has set or altered."""
        encode = self.remote.engine.encode
        return {
            key: value
            for key, value in super().items()
            if key != "vars" and (key not in self.fetched or encode(value) != self.fetched[key])
        }


def scope_of(variables: abc.Mapping[str, Any]) -> dict[str, Any]:
    """Describe variables to the engine, without sending back those that it has."""
    if isinstance(variables, Variables) and not variables.removed:
        return {"base": variables.remote, "variables": variables.changes()}
    if isinstance(variables, Remote):
        return {"base": variables, "variables": {}}
    return {"base": None, "variables": {key: value for key, value in variables.items() if key != "vars"}}


SYNTAX = {
    "block_start_string": "{%",
    "block_end_string": "%}",
    "variable_start_string": "{{",
    "variable_end_string": "}}",
    "comment_start_string": "{#",
    "comment_end_string": "#}",
    "line_statement_prefix": None,
    "line_comment_prefix": None,
    "newline_sequence": "\n",
    "trim_blocks": True,
    "lstrip_blocks": False,
    "keep_trailing_newline": False,
}


class Environment(StandIn):
    """The settings of a templar's Jinja environment. The engine has the rest of it."""

    ORIGINAL = "jinja2.Environment"
    OWN = ("filters", "tests", "globals", "undefined", "finalize", "extensions", "policies", "autoescape")

    def __init__(self, searchpath: Any, syntax: abc.Mapping[str, Any]) -> None:
        vars(self).update(syntax)
        self.loader = jinja2.FileSystemLoader([])
        self.loader.searchpath = searchpath

    def syntax(self) -> dict[str, Any]:
        for name in vars(self).keys() - SYNTAX.keys() - {"loader"}:
            lack(self.helper.engine, f"Environment.{name}")
        return {name: getattr(self, name) for name in SYNTAX}

    def folders(self) -> list[str]:
        if type(self.loader) is not jinja2.FileSystemLoader:
            lack(self.helper.engine, "Environment.loader")
        return flattened(self.loader.searchpath)


def flattened(paths: Any) -> list[str]:
    if isinstance(paths, (str, bytes, os.PathLike)):
        return [os.fsdecode(paths)]
    return [path for item in paths for path in flattened(item)]


class Templar(StandIn):
    """Has the engine render, so that a plugin's templates mean what the playbook's do."""

    ORIGINAL = "playwarden_standins.OriginalTemplar"
    OWN = ("_engine", "_overrides")

    def __init__(self, loader: Any = None, variables: Any = None) -> None:
        self._loader = loader
        self.basedir = loader.get_basedir() if loader else "."
        self.available_variables = {} if variables is None else variables
        self.environment = Environment([self.basedir], SYNTAX)

    @classmethod
    def install(cls, helper: Helper) -> None:
        """Take the place of ansible-core's class, for the plugins that make a templar of their own."""
        StandIn.helper = helper
        globals()["OriginalTemplar"] = helper.templates.Templar
        vars(helper.templates)["Templar"] = cls

    @property
    def _available_variables(self) -> Any:
        return self.available_variables

    @_available_variables.setter
    def _available_variables(self, variables: Any) -> None:
        self.available_variables = variables

    def copy_with_new_env(self, *, searchpath: Any = None, available_variables: Any = None, **syntax: Any) -> Templar:
        syntax.pop("environment_class", None)
        twin = Templar(self._loader, self.available_variables if available_variables is None else available_variables)
        given = {name: value for name, value in syntax.items() if value is not None}
        folders = self.environment.folders() if searchpath is None else searchpath
        twin.environment = Environment(folders, self.environment.syntax() | given)
        return twin

    @contextlib.contextmanager
    def set_temporary_context(self, **context: Any) -> abc.Iterator[None]:
        before, twin = (self.environment, self.available_variables), self.copy_with_new_env(**context)
        self.environment, self.available_variables = twin.environment, twin.available_variables
        try:
            yield
        finally:
            self.environment, self.available_variables = before

    def template(
        self,
        variable: Any,
        convert_bare: bool = False,
        preserve_trailing_newlines: bool = True,
        escape_backslashes: bool = True,
        fail_on_undefined: bool | None = True,
        overrides: abc.Mapping[str, Any] | None = None,
        convert_data: bool = True,
        disable_lookups: bool = False,
        cache: object = None,
    ) -> Any:
        if disable_lookups:
            lack(self.helper.engine, "disable_lookups of Templar.template")
        syntax = self.environment.syntax() | {key: item for key, item in (overrides or {}).items() if item is not None}

        def render(text: str) -> Any:
            if not self.helper.is_trusted(text):
                return text
            if not self.is_possibly_template(text, syntax):
                bare = convert_bare and text.split("|")[0].split(".")[0].split("[")[0] in self.available_variables
                return self.evaluate_expression(text) if bare else text
            return self.helper.ask(
                "render",
                text.encode(errors="surrogateescape"),
                syntax=syntax,
                folders=self.environment.folders(),
                inline=escape_backslashes,
                newlines=preserve_trailing_newlines,
                **scope_of(self.available_variables),
            )

        try:
            return each_text(variable, render)
        except self.helper.errors.AnsibleUndefinedVariable:
            if fail_on_undefined is False:
                return variable
            raise

    def do_template(self, data: Any, *args: Any, **options: Any) -> Any:
        return self.template(data, False, *args, **options)

    def is_possibly_template(self, data: Any, overrides: abc.Mapping[str, Any] | None = None) -> bool:
        syntax = self.environment.syntax() | dict(overrides or {})
        marks = [mark for name, mark in syntax.items() if mark and name.endswith(("_start_string", "_prefix"))]
        return isinstance(data, str) and (data.startswith("#jinja2:") or any(mark in data for mark in marks))

    def is_template(self, data: Any) -> bool:
        found: list[bool] = []
        each_text(data, lambda text: found.append(self.helper.is_trusted(text) and self.is_possibly_template(text)))
        return any(found)

    def evaluate_expression(
        self, expression: str, *, local_variables: Any = None, escape_backslashes: bool = True
    ) -> Any:
        variables = self.available_variables | local_variables if local_variables else self.available_variables
        return self.evaluate("expression", expression, variables)

    def resolve_variable_expression(self, expression: str, *, local_variables: Any = None) -> Any:
        if not all(
            part.isidentifier() or part.isdigit() for part in expression.replace("]", "").replace("[", ".").split(".")
        ):
            raise self.helper.errors.AnsibleError(f"{expression!r} does not name a variable")
        return self.evaluate_expression(self.helper.engine.trust(expression), local_variables=local_variables)

    def evaluate_conditional(self, conditional: str | bool) -> Any:
        if isinstance(conditional, bool):
            return conditional
        return self.evaluate("condition", conditional, self.available_variables)

    def evaluate(self, question: str, text: str, variables: Any) -> Any:
        return self.helper.ask(question, text.encode(), trusted=self.helper.is_trusted(text), **scope_of(variables))


def each_text(value: Any, change: abc.Callable[[str], Any]) -> Any:
    """Return a copy of a value in which each text is changed, without the entries that have become omit."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, (Remote, Missing)):
        return defined(value)
    if isinstance(value, abc.Mapping):
        entries = {key: each_text(item, change) for key, item in value.items()}
        return {key: item for key, item in entries.items() if not is_omit(item)}
    if isinstance(value, (list, tuple)):
        return [item for item in (each_text(item, change) for item in value) if not is_omit(item)]
    return value


def is_omit(value: Any) -> bool:
    return type(value) is Opaque

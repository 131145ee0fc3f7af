"""The helper's side of the pipes to the engine: messages, and the values in them. wire.go is the other side."""

from __future__ import annotations

import base64
import datetime
import json
import os
from collections import abc
from collections.abc import Callable
from typing import Any, NoReturn

import jinja2

Message = dict[str, Any]


class MissingError(jinja2.UndefinedError):
    """A plugin needed a value that the engine could not give."""

    def __init__(self, number: int, reason: str, cause: str) -> None:
        super().__init__(reason)
        # cause is "undefined", "unreachable" or "broken".
        self.number, self.cause = number, cause


class Missing(jinja2.StrictUndefined):
    """Stands for an undefined value of the engine's, and fails when it is used."""

    __slots__ = ("number",)

    def __init__(self, number: int, reason: str, cause: str) -> None:
        class BoundError(MissingError):
            def __init__(self, _message: str | None = None) -> None:
                super().__init__(number, reason, cause)

        super().__init__(hint=reason, exc=BoundError)
        self.number = number

    def __deepcopy__(self, _memo: object) -> Missing:
        return self

    def fail(self) -> NoReturn:
        self._fail_with_undefined_error()


def defined(value: Any) -> Any:
    """Return a value, unless it is missing."""
    if isinstance(value, Missing):
        value.fail()
    return value


class GuardedList(list[Any]):
    """A list with missing items, which fails when one of those is read."""

    def __getitem__(self, index: Any) -> Any:
        return defined(super().__getitem__(index))

    def __iter__(self) -> abc.Iterator[Any]:
        return map(defined, super().__iter__())


class GuardedDict(dict[Any, Any]):
    """A dictionary with missing values, which fails when one of those is read."""

    def __getitem__(self, key: Any) -> Any:
        return defined(super().__getitem__(key))

    def get(self, key: Any, default: Any = None) -> Any:
        return defined(super().get(key, default))

    def values(self) -> Any:
        return abc.ValuesView(self)

    def items(self) -> Any:
        return abc.ItemsView(self)


class Opaque:
    """A value that only the engine understands, such as omit."""

    def __init__(self, number: int) -> None:
        self.number = number


class Remote(Opaque, abc.Mapping[str, Any]):
    """A mapping such as hostvars, whose values the engine works out when they are read."""

    def __init__(self, number: int, engine: Engine) -> None:
        super().__init__(number)
        self.engine = engine
        self.strict = True

    def __getitem__(self, key: str) -> Any:
        for value in list.__iter__(self._entry(key)):
            return defined(value) if self.strict else value
        raise KeyError(key)

    def __contains__(self, key: object) -> bool:
        return len(self._entry(key)) > 0

    def __iter__(self) -> abc.Iterator[str]:
        return iter(self.engine.ask("keys", self))

    def __len__(self) -> int:
        return len(self.engine.ask("keys", self))

    def __deepcopy__(self, _memo: object) -> Remote:
        return self

    def copy(self) -> dict[str, Any]:
        return dict(self)

    def _entry(self, key: object) -> list[Any]:
        return self.engine.ask("entry", self, key) if isinstance(key, str) else []


class Engine:
    """The other end of the pipes."""

    def __init__(self) -> None:
        os.set_inheritable(3, False)
        os.set_inheritable(4, False)
        self.requests = os.fdopen(3, "rb")
        self.answers = os.fdopen(4, "wb")
        # serve answers a request. inert marks text on its way in, and settle sees text on its way out.
        self.serve: Callable[[Message], Message | None] = lambda request: request
        self.inert: Callable[[str], str] = lambda text: text
        self.settle: Callable[[str], Any] = lambda text: text
        # trust marks a template on its way in, and is_template tells one on its way out.
        self.trust: Callable[[str], str] = lambda text: text
        self.is_template: Callable[[str], bool] = lambda text: False
        # lacking names the first internal that a plugin reached for in vain. It counts even if the plugin went on.
        self.lacking = ""

    def send(self, message: Message) -> None:
        self.answers.write(json.dumps(message).encode() + b"\n")
        self.answers.flush()

    def receive(self) -> Message:
        """Serve requests until something else comes, and return that."""
        while line := self.requests.readline():
            message: Message = json.loads(line)
            if "do" not in message:
                return message
            answer = self.serve(message)
            if answer is not None:
                self.send(answer)
        raise SystemExit(0)

    def ask(self, question: str, subject: Any, args: Any = None, kwargs: Any = None) -> Any:
        self.send({"ask": question, "about": self.encode([subject, args, kwargs])})
        return defined(self.decode(self.receive()["value"]))

    def decode(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.inert(value)
        if not isinstance(value, dict):
            return value
        ((kind, content),) = value.items()
        if kind in ("list", "tuple", "set", "dict"):
            return container(kind, [self.decode(item) for item in content])
        if kind == "template":
            return self.trust(content)
        return Remote(content, self) if kind == "mapping" else SCALARS[kind](content)

    def encode(self, value: Any) -> Any:
        if isinstance(value, (Missing, Opaque)):
            return {"kept": value.number}
        if isinstance(value, jinja2.Undefined):
            return {"undefined": value._undefined_message}
        if type(value).__name__ in VAULTED:
            ciphertext = value._ciphertext
            return self.ask("decrypt", ciphertext if isinstance(ciphertext, str) else ciphertext.decode()).decode()
        if isinstance(value, str):
            if "{" in value and self.is_template(value):
                return {"template": value}
            settled = self.settle(value)
            return settled if isinstance(settled, str) else self.encode(settled)
        if value is None or isinstance(value, (bool, int, float)):
            return value
        if isinstance(value, (bytes, bytearray)):
            return {"bytes": base64.b64encode(value).decode()}
        if isinstance(value, datetime.datetime):
            return {"datetime": value.isoformat(timespec="microseconds")}
        if isinstance(value, datetime.date):
            return {"date": value.isoformat()}
        if isinstance(value, datetime.timedelta):
            return {"timedelta": value // datetime.timedelta(microseconds=1)}
        kind, items = contents(value)
        encoded = [self.encode(item) for item in items]
        if kind == "dict":
            # A key is never a template.
            encoded[::2] = [key.get("template", key) if isinstance(key, dict) else key for key in encoded[::2]]
        return {kind: encoded}


# The types of an inline vault's value, since 2.19 and before.
VAULTED = ("EncryptedString", "AnsibleVaultEncryptedUnicode")


SCALARS: dict[str, Callable[[Any], Any]] = {
    "bytes": base64.b64decode,
    "date": datetime.date.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "timedelta": lambda microseconds: datetime.timedelta(microseconds=microseconds),
    "undefined": lambda content: Missing(*content),
    "opaque": Opaque,
}


def container(kind: str, items: list[Any]) -> Any:
    guarded = any(isinstance(item, Missing) for item in items)
    if kind == "dict":
        return (GuardedDict if guarded else dict)(zip(items[::2], items[1::2]))
    if kind == "list":
        return GuardedList(items) if guarded else items
    return tuple(items) if kind == "tuple" else set(items)


def contents(value: Any) -> tuple[str, abc.Iterable[Any]]:
    """Return the kind of a container and its items. Of what is no data, only its type and its text are left."""
    if isinstance(value, abc.Mapping):
        pairs = dict.items(value) if isinstance(value, GuardedDict) else value.items()
        return "dict", [item for pair in pairs for item in pair]
    if isinstance(value, GuardedList):
        return "list", list.__iter__(value)
    if isinstance(value, tuple):
        return "tuple", value
    if isinstance(value, (set, frozenset)):
        return "set", value
    if isinstance(value, (abc.Sequence, abc.Iterator, abc.KeysView, abc.ValuesView, abc.ItemsView)):
        return "list", value
    attributes = {name: getattr(value, name) for name in getattr(value, "playwarden_attributes", ())}
    return "object", [type(value).__name__, str(value), attributes or None]

"""What the helpers of all kinds of plugin share: the user's ansible-core, its loaders, and how failures are reported."""

from __future__ import annotations

import importlib
import signal
import sys
from collections.abc import Callable
from typing import Any

import jinja2
from playwarden_wire import Engine, Message, MissingError


class PluginError(Exception):
    """A plugin does not keep to the interface, or needs what the engine lacks."""


class Vault:
    """Lets ansible-core's loader of files decrypt with the engine's passwords, which never come here."""

    secrets = (("default", None),)

    def __init__(self, helper: Helper) -> None:
        self.helper = helper

    def decrypt(self, vaulttext: str | bytes, *_args: Any, **_kwargs: Any) -> Any:
        return self.helper.ask("decrypt", vaulttext if isinstance(vaulttext, str) else vaulttext.decode())


class Helper:
    """Serves the engine's requests. Each kind of plugin has a subclass named Server."""

    def __init__(self, engine: Engine, setup: Message) -> None:
        if setup["site"] not in sys.path:
            sys.path.insert(0, setup["site"])
        self.engine = engine
        self.warnings: list[Message] = []
        self.display = importlib.import_module("ansible.utils.display").Display()
        self.forward_warnings()
        # Old plugins import it from the program.
        vars(sys.modules["__main__"])["display"] = self.display
        self.loaders = importlib.import_module("ansible.plugins.loader")
        self.templates = importlib.import_module("ansible.template")
        self.errors = importlib.import_module("ansible.errors")
        self.data_loader = importlib.import_module("ansible.parsing.dataloader").DataLoader
        # Before 2.15, the import has done this.
        getattr(self.loaders, "init_plugin_loader", lambda: None)()
        for kind, folders in setup["folders"].items():
            for folder in folders:
                self.loader(kind).add_directory(folder)
        # Before 2.19, any text is a template unless it is marked.
        self.marks_templates = hasattr(self.templates, "is_trusted_as_template")
        if self.marks_templates:
            engine.trust = self.templates.trust_as_template
        else:
            mark = importlib.import_module("ansible.utils.unsafe_proxy").wrap_var
            engine.inert = lambda text: mark(text) if "{" in text else text

    def is_trusted(self, text: str) -> bool:
        """Report whether ansible-core would render a text."""
        if self.marks_templates:
            return bool(self.templates.is_trusted_as_template(text))
        return not hasattr(text, "__UNSAFE__")

    def forward_warnings(self) -> None:
        def warning(msg: object, *_args: Any, exception: object = None, **_kwargs: Any) -> None:
            self.warnings.append({"warning": f"{msg}: {exception}" if exception else str(msg)})

        def deprecated(msg: object, *_args: Any, **_kwargs: Any) -> None:
            self.warnings.append({"deprecated": str(msg)})

        self.display.warning, self.display.deprecated = warning, deprecated
        self.display.error_as_warning = lambda msg, exception, **_kwargs: warning(msg, exception=exception)

    def loader(self, kind: str) -> Any:
        return getattr(self.loaders, kind + "_loader")

    def plugin(self, kind: str, name: str, path: str, **options: Any) -> Any:
        plugin = self.loader(kind).get(name, **options)
        if plugin is None:
            raise PluginError(f"ansible-core could not load it from {path}")
        return plugin

    def files(self, basedir: str) -> Any:
        """Return a loader of files."""
        files = self.data_loader()
        files.set_basedir(basedir)
        files._vault = Vault(self)
        return files

    def ask(self, question: str, subject: Any = None, args: Any = None, **options: Any) -> Any:
        """Ask the engine, and raise its failure as the exception that plugins expect of ansible-core."""
        try:
            return self.engine.ask(question, subject, args, options)
        except MissingError as missing:
            kinds = {"undefined": "AnsibleUndefinedVariable", "unreachable": "AnsibleConnectionFailure"}
            error = getattr(self.errors, kinds.get(missing.cause, "AnsibleError"))(str(missing))
            error.playwarden_number = missing.number
        raise error

    def work(self, request: Message) -> Any:
        raise NotImplementedError

    def serve(self, request: Message) -> Message | None:
        """Return the answer to a request, or None if that has been sent."""
        self.engine.lacking = ""
        try:
            answer = {"value": self.engine.encode(self.work(request))}
        except (Exception, SystemExit) as error:  # noqa: BLE001 - A plugin may raise anything.
            answer = self.failure(error)
        while self.warnings:
            self.engine.send(self.warnings.pop(0))
        return {"error": self.engine.lacking} if self.engine.lacking else answer

    def failure(self, error: BaseException) -> Message:
        if hasattr(error, "playwarden_number"):
            return {"value": {"kept": error.playwarden_number}}
        cause: BaseException | None = error
        while cause is not None:
            if isinstance(cause, MissingError):
                return {"value": {"kept": cause.number}}
            cause = cause.__cause__
        if isinstance(error, (jinja2.UndefinedError, self.errors.AnsibleUndefinedVariable)):
            return {"value": {"undefined": str(error)}}
        if isinstance(error, (self.errors.AnsibleError, PluginError)):
            return {"error": str(error)}
        return {"error": f"{type(error).__name__}: {error}"}


def main(server: Callable[[Engine, Message], Helper]) -> None:
    # The first interrupt lets running tasks end.
    signal.signal(signal.SIGINT, lambda *_: None)
    engine = Engine()
    engine.serve = server(engine, engine.receive()).serve
    engine.send({})
    engine.receive()

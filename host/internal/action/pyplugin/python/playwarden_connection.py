"""An action plugin's connection. ansible-core's ActionBase builds commands and temporary folders on top of it."""

from __future__ import annotations

import os
from typing import Any

from playwarden_standins import StandIn, lack

SHELL_VARIABLES = (
    "ansible_remote_tmp",
    "ansible_system_tmpdirs",
    "ansible_async_dir",
    "ansible_admin_users",
    "ansible_common_remote_group",
    "ansible_shell_allow_world_readable_temp",
)


class PlayContext(StandIn):
    """How the task reaches its host. Passwords stay in the engine."""

    ORIGINAL = "ansible.playbook.play_context.PlayContext"

    def __init__(self, settings: dict[str, Any]) -> None:
        vars(self).update(settings)


class Become(StandIn):
    """Marks the next command as the become user's. The engine has its own way to get there."""

    ORIGINAL = "ansible.plugins.become.BecomeBase"

    def __init__(self, connection: Connection, method: str, user: str) -> None:
        self.connection, self.name, self.user = connection, method, user

    def get_option(self, option: str, *_args: Any, **_kwargs: Any) -> str:
        if option != "become_user":
            lack(self.helper.engine, f"the become option {option}")
        return self.user

    def build_become_command(self, cmd: str, _shell: object) -> str:
        self.connection.becoming = True
        return cmd


class Connection(StandIn):
    """Runs commands and moves files through the engine's connection, as the login user unless Become says otherwise."""

    ORIGINAL = "ansible.plugins.connection.ConnectionBase"
    OWN = ("_new_stdin", "_options", "_connected", "host", "port", "user")

    allow_executable = True
    always_pipeline_modules = False
    has_native_async = False
    has_pipelining = True
    module_implementation_preferences = ("",)
    socket_path = None
    connected = True

    def __init__(self, context: PlayContext) -> None:
        self._play_context = context
        self.transport = self._load_name = context.connection
        self._remote_is_local = self.transport == "local"
        self.default_user = context.remote_user
        self.become = Become(self, context.become_method, context.become_user) if context.become else None
        self.becoming = False
        self._shell = self.helper.loader("shell").get("sh")
        self._shell.set_options(var_options=self.helper.ask("target_vars", None, SHELL_VARIABLES))
        self._shell.executable = context.executable

    def get_option(self, option: str, *_args: Any, **_kwargs: Any) -> Any:
        context = self._play_context
        options = {"host": context.remote_addr, "remote_user": context.remote_user, "port": context.port}
        options |= {"remote_addr": context.remote_addr, "timeout": context.timeout, "pipelining": True}
        if option not in options:
            lack(self.helper.engine, f"the connection option {option}")
        return options[option]

    def is_pipelining_enabled(self, wrap_async: bool = False) -> bool:
        return not wrap_async

    def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        become, self.becoming = self.becoming, False
        stdin = in_data.encode() if isinstance(in_data, str) else in_data
        code, stdout, stderr = self.helper.ask("exec", os.fsencode(cmd), stdin=stdin, become=become)
        return code, stdout, stderr

    def put_file(self, in_path: str, out_path: str) -> None:
        if not os.path.exists(in_path):
            raise self.helper.errors.AnsibleFileNotFound(f"there is no file {os.fsdecode(in_path)} to send")
        self.helper.ask("put", os.fsencode(os.path.abspath(in_path)), to=os.fsencode(out_path))

    def fetch_file(self, in_path: str, out_path: str) -> None:
        self.helper.ask("fetch", os.fsencode(in_path), to=os.fsencode(os.path.abspath(out_path)))

    def reset(self) -> None:
        self.helper.ask("reset")

    close = reset

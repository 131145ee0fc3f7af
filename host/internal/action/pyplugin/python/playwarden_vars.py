"""Runs vars plugins, with ansible-core's own hosts, groups and loader of files."""

from __future__ import annotations

import importlib
import os
from typing import Any

from playwarden_helper import Helper
from playwarden_standins import Variables
from playwarden_wire import Engine, Message


class Server(Helper):
    """Serves the requests for vars plugins."""

    def __init__(self, engine: Engine, setup: Message) -> None:
        super().__init__(engine, setup)
        self.host = importlib.import_module("ansible.inventory.host").Host
        self.group = importlib.import_module("ansible.inventory.group").Group
        self.settings = importlib.import_module("ansible.constants")
        self.plugins: dict[str, Any] = {}
        self.loader_of_files = self.files(os.getcwd())
        engine.is_template = self.is_trusted

    def work(self, request: Message) -> Any:
        name = request["name"]
        if request["do"] == "load":
            self.plugins[name] = self.plugin("vars", name, request["path"])
            return None
        path, entities, stage = self.engine.decode(request["given"])
        if not self.runs_at(self.plugins[name], stage):
            return {}
        return self.plugins[name].get_vars(self.loader_of_files, path, [self.entity(*fields) for fields in entities])

    def runs_at(self, plugin: Any, stage: str) -> bool:
        try:
            own = plugin.get_option("stage")
        except (AttributeError, KeyError, self.errors.AnsibleError):
            own = None
        if own:
            return own in ("all", stage)
        return bool(self.settings.RUN_VARS_PLUGINS == "start") == (stage == "inventory")

    def entity(self, name: str, is_group: bool, variables: Any, related: list[str]) -> Any:
        entity = self.group(name) if is_group else self.host(name)
        entity.vars = Variables(variables)
        if is_group:
            entity.hosts = [self.host(host) for host in related]
        else:
            entity.groups = [self.group(group) for group in related]
        return entity

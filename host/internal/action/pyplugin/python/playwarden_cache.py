"""Runs a fact cache, through ansible-core's loader, so that it stores what it would under Ansible."""

from __future__ import annotations

from typing import Any

from playwarden_helper import Helper
from playwarden_wire import Message


class Server(Helper):
    """Serves the requests for one fact cache."""

    def work(self, request: Message) -> Any:
        if request["do"] == "load":
            self.cache = self.plugin("cache", request["name"], request["path"])
            return None
        host, *facts = self.engine.decode(request["given"])
        if request["do"] == "set":
            self.cache.set(host, *facts)
            return None
        try:
            return getattr(self.cache, request["do"])(host)
        except KeyError:
            return None

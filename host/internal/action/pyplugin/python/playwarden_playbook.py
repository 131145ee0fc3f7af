"""Makes the plays, tasks, hosts and results that callbacks get. They are of ansible-core's own classes."""

from __future__ import annotations

import importlib
import os
from typing import Any

from playwarden_helper import Helper
from playwarden_standins import Role, StandIn, Variables, lack
from playwarden_wire import Message


def original(name: str) -> Any:
    module, _, title = name.rpartition(".")
    return getattr(importlib.import_module("ansible." + module), title)


class Group(StandIn):
    ORIGINAL = "ansible.inventory.group.Group"
    OWN = ("vars", "child_groups", "parent_groups", "depth", "priority")

    def __init__(self, name: str, hosts: list[Any]) -> None:
        self.name, self.hosts = name, hosts

    def get_name(self) -> str:
        return self.name

    def get_hosts(self) -> list[Any]:
        return self.hosts

    def set_priority(self, priority: int) -> None:
        self.helper.ask("set_priority", self.name, priority=int(priority))


class Inventory(StandIn):
    """The run's hosts. What a callback sets in their vars goes to the engine."""

    ORIGINAL = "ansible.inventory.manager.InventoryManager"
    OWN = ("_inventory", "_subset", "_restriction", "_loader")

    def __init__(self, sources: list[str]) -> None:
        self._sources = sources
        self.known: dict[str, Any] = {}

    def host(self, name: str) -> Any:
        if name not in self.known:
            self.known[name] = original("inventory.host.Host")(name)
            self.known[name].playwarden_attributes = ("name", "address")
        return self.known[name]

    def get_host(self, hostname: str) -> Any:
        return self.host(hostname) if hostname in self.get_groups_dict()["all"] else None

    def get_groups_dict(self) -> Any:
        return self.helper.ask("groups")

    @property
    def groups(self) -> dict[str, Group]:
        return {
            name: Group(name, [self.host(host) for host in hosts]) for name, hosts in self.get_groups_dict().items()
        }

    @property
    def hosts(self) -> dict[str, Any]:
        return {name: self.host(name) for name in self.get_groups_dict()["all"]}

    def list_hosts(self, pattern: str | list[str] = "all") -> list[Any]:
        return [
            self.host(name)
            for name in self.helper.ask("hosts", pattern if isinstance(pattern, str) else ",".join(pattern))
        ]

    get_hosts = list_hosts

    def send_changes(self) -> None:
        for name, host in self.known.items():
            if host.vars:
                self.helper.ask("set_vars", name, variables=host.vars)
                host.vars = {}


class VariableManager(StandIn):
    ORIGINAL = "ansible.vars.manager.VariableManager"
    OWN = ("_fact_cache", "_vars_cache", "_nonpersistent_fact_cache", "_extra_vars", "_hostvars", "_options_vars")

    def __init__(self, inventory: Inventory, loader: Any) -> None:
        self._inventory, self._loader = inventory, loader

    def get_vars(self, play: Any = None, host: Any = None, task: Any = None, **_options: Any) -> Variables:
        return Variables(
            self.helper.ask("variables", getattr(task, "playwarden_id", 0), host=host.name if host else "")
        )


class PlayVariables(dict[str, Any]):
    """Stands for a play's vars, which a callback cannot change."""

    def __init__(self, helper: Helper, variables: dict[str, Any]) -> None:
        super().__init__(variables)
        self.helper = helper

    def __setitem__(self, key: str, value: Any) -> None:
        if key not in self or self[key] != value:
            lack(self.helper.engine, "changes to Play.vars")


class Objects:
    """Holds the objects of a run, by the numbers that the events give them."""

    def __init__(self, helper: Helper, sources: list[str]) -> None:
        self.helper = helper
        self.loader = helper.files(os.getcwd())
        self.inventory = Inventory(sources)
        self.manager = VariableManager(self.inventory, self.loader)
        self.tasks: dict[int, Any] = {}
        self.plays: list[Any] = []

    def playbook(self, path: str) -> Any:
        playbook = original("playbook.Playbook")(self.loader)
        playbook._file_name, playbook._basedir, playbook._entries = (
            path,
            os.path.dirname(os.path.abspath(path)),
            self.plays,
        )
        self.loader.set_basedir(playbook._basedir)
        return playbook

    def fill(self, target: Any, keywords: dict[str, Any], path: str, uuid: str) -> None:
        for name, value in keywords.items():
            setattr(target, name, value)
        target._uuid, target._loader, target._variable_manager = uuid, self.loader, self.manager
        target.playwarden_attributes = tuple(keywords)
        target.get_path = lambda: path

    def play(self, about: Message, fields: Message) -> Any:
        play = original("playbook.play.Play")()
        keywords = fields["keywords"] | {"name": about["name"], "check_mode": about.get("check", False)}
        hosts = keywords.get("hosts")
        keywords["hosts"] = hosts if isinstance(hosts, list) and "{{" not in str(hosts) else [about["pattern"]]
        keywords.setdefault("strategy", "linear" if about.get("lockstep") else "free")
        self.fill(play, keywords, about["path"], f"play-{about['id']}")
        play.vars = PlayVariables(self.helper, fields["vars"])
        # Callbacks only count these. The tasks themselves come as they start.
        play.get_tasks = lambda: [[Unstarted()] * fields["tasks"]]
        self.tasks.clear()
        self.plays.append(play)
        return play

    def task(self, number: int, about: Message, fields: Message) -> Any:
        task = original("playbook.handler.Handler" if about.get("handler") else "playbook.task.Task")()
        name = about["name"].removeprefix(about.get("role", "") + " : ") if fields["keywords"].get("name") else ""
        modes = {"check_mode": about.get("check", False), "no_log": about.get("no_log", False)}
        self.fill(
            task,
            fields["keywords"] | modes | {"name": name, "action": about["action"]},
            about["path"],
            f"task-{number}",
        )
        task._role = Role(*fields["role"]) if fields["role"] else None
        task._ds, task._resolved_action, task.playwarden_id = fields["source"], about["module"], number
        task.get_name = lambda include_role_fqcn=True: about["name"]
        task.get_play = lambda: self.plays[-1]
        self.tasks[number] = task
        return task

    def handler(self, name: str) -> Any:
        handler = original("playbook.handler.Handler")()
        handler.name = name
        return handler

    def result(self, event: Message) -> Any:
        """Return a result of its own for one call, since callbacks change what they get."""
        task, data = self.tasks[event["task_id"]], dict(event.get("result") or {})
        # The engine has shown the warnings itself.
        for key in ("failed", "skipped", "warnings", "deprecations", "exception"):
            data.pop(key, None)
        data.setdefault("changed", event.get("status") == "changed")
        data["_ansible_no_log"] = "censored" in data
        if event.get("show"):
            data["_ansible_verbose_always"] = True
        if "label" in event:
            data["_ansible_item_label"] = event["label"]
        if event["type"] == "retry":
            data["retries"] = data.setdefault("attempts", 1) + event.get("left", 0)
        name, _, address = event.get("delegate", "").removesuffix(")").partition("(")
        task.delegate_to = name or None
        if name:
            data["_ansible_delegated_vars"] = {"ansible_host": address or name}
        fields = {
            name: getattr(task, name)
            for name in ("name", "action", "args", "tags", "register", "no_log", "delegate_to")
        }
        fields["ignore_errors"] = event.get("ignored", False) or task.ignore_errors
        module = importlib.import_module("ansible.executor.task_result")
        kind = getattr(module, "CallbackTaskResult", None) or module.TaskResult
        return kind(self.inventory.host(event["host"]), task, data, fields)

    def included_file(self, event: Message) -> Any:
        variables = {"_ansible_item_label": event["label"]} if "label" in event else {}
        included = original("playbook.included_file.IncludedFile")(
            event["path"], {}, variables, self.tasks[event["task_id"]]
        )
        included._hosts = [self.inventory.host(name) for name in event.get("hosts", [])]
        return included

    def stats(self, recap: Message) -> Any:
        stats = original("executor.stats.AggregateStats")()
        for totals in recap["hosts"]:
            host = totals.pop("host")
            stats.processed[host] = 1
            for name, count in totals.items():
                if count:
                    getattr(stats, {"failed": "failures", "unreachable": "dark"}.get(name, name))[host] = count
        stats.custom = recap.get("custom") or {}
        return stats


class Unstarted(StandIn):
    """A task of which nothing is known yet."""

    ORIGINAL = "ansible.playbook.task.Task"

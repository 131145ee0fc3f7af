name: ansible.builtin.service
kind: module
summary: Start, stop and enable a service, whatever manages it
description: >-
  Hands over to systemd or sysvinit, whose module_defaults then apply too. It drives OpenRC by itself.
  Upstart, runit and the BSDs are not supported.
example: |
  - service: {name: nginx, state: started, enabled: true}
capabilities: [read, execute]
options:
  - {name: name, aliases: [service, unit], description: The service. It is required.}
  - name: state
    choices: [reloaded, restarted, started, stopped]
    description: restarted and reloaded always act, and start a service that is not running.
  - {name: enabled, type: bool, description: Whether the service starts at boot.}
  - {name: use, description: "The service manager, in place of the fact service_mgr."}
  - {name: sleep, type: int, description: Seconds between the stop and the start of a restart. Not with systemd.}
  - {name: pattern, description: Text in the output of ps that shows the service to be running. Not with systemd.}
  - {name: arguments, aliases: [args], description: More arguments for the init script. Not with systemd.}
  - {name: runlevel, description: "OpenRC's runlevel for enabled, if not default."}
  - {name: runlevels, type: list, elements: str, description: Passed on to sysvinit.}
  - {name: daemonize, type: bool, description: Passed on to sysvinit.}
  - {name: masked, type: bool, description: Passed on to systemd.}
  - {name: force, type: bool, description: Passed on to systemd.}
  - {name: daemon_reload, aliases: [daemon-reload], type: bool, description: Passed on to systemd.}
  - {name: daemon_reexec, aliases: [daemon-reexec], type: bool, description: Passed on to systemd.}
  - {name: scope, description: Passed on to systemd.}
  - {name: no_block, type: bool, description: Passed on to systemd.}
module:
  manages: service
  check_mode: true
  facts: [service_mgr]
  uses: [ansible.builtin.systemd, ansible.builtin.systemd_service, ansible.builtin.sysvinit, ansible.builtin.setup]

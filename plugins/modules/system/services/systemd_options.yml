- {name: name, aliases: [service, unit], description: "The one unit to work on. Without an ending, it is a service."}
- name: state
  choices: [reloaded, restarted, started, stopped]
  description: restarted and reloaded always act, and start a unit that is not running.
- {name: enabled, type: bool, description: Whether the unit starts at boot.}
- {name: masked, type: bool, description: Whether the unit is kept from starting at all.}
- {name: force, type: bool, description: Replace links that are in the way.}
- {name: daemon_reload, aliases: [daemon-reload], type: bool, default: false, description: First have systemd read its unit files again. This alone is no change.}
- {name: daemon_reexec, aliases: [daemon-reexec], type: bool, default: false, description: First have systemd execute itself again.}
- {name: scope, default: system, choices: [system, user, global], description: "Whose units: the system's, the acting user's, or all users'."}
- {name: no_block, type: bool, default: false, description: Do not wait for the unit to start or stop.}

name: ansible.builtin.sysvinit
kind: module
summary: Start, stop and enable a service by its script in /etc/init.d
example: |
  - sysvinit: {name: apache2, state: started, enabled: true}
capabilities: [read, execute]
options:
  - {name: name, aliases: [service], required: true, description: The script's name.}
  - name: state
    choices: [started, stopped, restarted, reloaded]
    description: restarted and reloaded always act, and start a service that is not running.
  - {name: enabled, type: bool, description: Whether the service starts at boot.}
  - {name: runlevels, type: list, elements: str, description: "The runlevels that enabled is about, in place of the script's own."}
  - {name: sleep, type: int, default: 1, description: Seconds between the stop and the start of a restart.}
  - {name: pattern, description: "Text in the output of ps that shows the service to be running, for a script without status."}
  - {name: arguments, aliases: [args], description: More arguments for the script.}
  - {name: daemonize, type: bool, default: false, description: Do not wait for a daemon that keeps the script's output open.}
required_one_of: [[state, enabled]]
module:
  manages: service
  check_mode: true
  returns:
    - {name: status, description: "For enabled and for the state: changed, and the rc, stdout and stderr of the last command."}

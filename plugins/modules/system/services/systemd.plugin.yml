name: ansible.builtin.systemd
kind: module
summary: The older name of systemd_service
example: |
  - systemd: {name: backup.timer, state: started, enabled: true, daemon_reload: true}
capabilities: [read, execute]
options:
  - include: systemd_options.yml
required_one_of: [[state, enabled, masked, daemon_reload, daemon_reexec]]
required_by: {state: [name], enabled: [name], masked: [name]}
module:
  manages: service
  check_mode: true
  returns:
    - {name: status, description: The unit's properties before the task changed anything.}
    - {name: state, description: "started or stopped, if a state was asked for."}
    - {name: enabled, description: "Whether it is enabled now, if that was asked for."}

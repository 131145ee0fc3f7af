name: community.general.modprobe
kind: module
summary: Load or unload a kernel module
example: |
  - community.general.modprobe: {name: br_netfilter, persistent: present}
capabilities: [read, write, execute]
options:
  - {name: name, required: true, description: The kernel module.}
  - {name: state, default: present, choices: [present, absent], description: Whether it is loaded now.}
  - {name: params, default: "", description: "Its parameters, with spaces between. One that is loaded already keeps those that it has."}
  - name: persistent
    default: disabled
    choices: [disabled, present, absent]
    description: >-
      Whether it is loaded at boot, with these parameters, by files in /etc/modules-load.d and /etc/modprobe.d. Lines
      that say otherwise are commented out. With disabled the files are left alone.
module:
  edits: [/etc/modprobe.d, /etc/modules-load.d]
  check_mode: true

name: community.general.locale_gen
kind: module
summary: Compile or remove locales
description: It edits /etc/locale.gen and runs locale-gen, as on Debian, Ubuntu and Arch. A target without that file is refused.
example: |
  - community.general.locale_gen: {name: [en_GB.UTF-8, de_CH.UTF-8]}
capabilities: [read, write, execute]
options:
  - {name: name, type: list, elements: str, required: true, description: "The locales, as /usr/share/i18n/SUPPORTED names them."}
  - {name: state, default: present, choices: [absent, present], description: Whether they are compiled.}
module:
  edits: [/etc/locale.gen]
  check_mode: true
  returns:
    - {name: mechanism, description: Always glibc.}

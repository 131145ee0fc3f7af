name: puppet
kind: module
capabilities: [read, write, execute, controller]
options:
  - {name: ops, type: raw}
  - {name: result, type: dict}
  - {name: path, type: path}
  - {name: text, secret: true}
  - {name: remote, type: bool}
  - {name: words, type: list}
  - {name: src, type: path, controller: {folder: files, unless: remote}}
  - {name: dest, controller: {write: true}}
  - {name: preset, default: /etc/passwd, controller: {}}
module:
  check_mode: true
  free_form: text
  uses: [puppet]

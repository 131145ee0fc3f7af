name: probe
kind: module
summary: Return what it was given, both untouched and after reading it
options:
  - {name: value, type: raw}
  - {name: text, default: ""}
  - {name: count, type: int, default: 0}
  - {name: ratio, type: float, default: 0}
  - {name: flag, type: bool, default: false}
module: {check_mode: true, facts: [os_family]}

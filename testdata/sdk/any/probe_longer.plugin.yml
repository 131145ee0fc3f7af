name: probe_longer
kind: test
summary: Say whether a string has more than so many bytes
options:
  - {name: than, type: int, default: 1}

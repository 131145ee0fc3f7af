name: probe_repeat
kind: filter
summary: Repeat a string, and warn if that is not at all
options:
  - {name: times, type: int, required: true}
  - {name: tail, default: ""}

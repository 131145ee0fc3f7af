name: probe_files
kind: lookup
summary: Return the text of each file, or a dash for a missing one
capabilities: [read]
options:
  - {name: hide, type: bool, default: false}

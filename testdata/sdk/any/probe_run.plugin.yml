name: probe_run
kind: module
summary: Run a program, and fail with its output if it does
capabilities: [execute]
options:
  - {name: argv, type: list, elements: str, required: true}

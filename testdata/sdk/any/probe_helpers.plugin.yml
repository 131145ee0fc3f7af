name: probe_helpers
kind: module
summary: Sleep by the clock, write to the log, draw a random number, and hand over to ping
options:
  - {name: data, required: true}
module: {check_mode: true, uses: [ping]}

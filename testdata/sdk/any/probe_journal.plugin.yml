name: probe_journal
kind: callback
summary: Print each result, and at the end save their number
capabilities: [controller]
options:
  - {name: prefix, default: ">", config: [callback_probe_journal.prefix]}
  - {name: folder, type: path, controller: {write: true}, config: [callback_probe_journal.folder]}
callback:
  needs_enabled: true
  events: [play_start, task_start, result, recap, run_end]
  fields: [msg]

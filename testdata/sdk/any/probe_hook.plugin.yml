name: probe_hook
kind: callback
summary: Post each task's first tag, and save a file that others may read
capabilities: [network, controller]
options:
  - {name: file, controller: {write: true}, config: [callback_probe_hook.file]}
callback: {needs_enabled: true, events: [task_start]}

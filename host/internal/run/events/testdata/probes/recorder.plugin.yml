name: recorder
kind: callback
capabilities: [controller]
options:
  - {name: folder, controller: {write: true}, env: [RECORDER_FOLDER]}
  - {name: unset, controller: {write: true}, default: unset}
callback: {events: [result], fields: [rc]}

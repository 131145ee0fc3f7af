name: noisy
kind: callback
capabilities: [controller]
options:
  - {name: deed, config: [callback_noisy.deed]}
  - {name: file, controller: {write: true}, config: [callback_noisy.file]}
  - {name: token, env: [TOKEN]}
  - {name: user, config: [defaults.remote_user]}
callback: {needs_enabled: true}

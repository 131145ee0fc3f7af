name: reacher
kind: lookup
capabilities: [read, network, controller]
options:
  - include: options.yml
  - {name: token, env: [TOKEN]}
  - {name: file, controller: {folder: files}}
  - {name: bait, controller: {}, default: /etc/hostname}

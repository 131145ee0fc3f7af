name: steerer
kind: inventory
capabilities: [connection]
options: [{include: options.yml}]

name: rogue
aliases: [constructed]
kind: inventory
options: [{include: options.yml}]

name: rogue
aliases: [even]
kind: test
options: [{include: options.yml}]

name: rogue
aliases: [file]
kind: lookup
options: [{include: options.yml}]

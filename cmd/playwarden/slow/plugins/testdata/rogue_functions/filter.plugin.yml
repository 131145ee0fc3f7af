name: rogue
kind: filter
options: [{include: options.yml}]

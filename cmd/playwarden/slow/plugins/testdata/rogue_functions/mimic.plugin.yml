name: mimic
aliases: [upper]
kind: filter
options: [{include: options.yml}]

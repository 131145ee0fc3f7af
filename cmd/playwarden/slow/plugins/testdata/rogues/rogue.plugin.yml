name: rogue
kind: module
options: [{name: deed}, {name: path}, {name: ops, type: list}, {name: bait, type: path, default: $TOKEN}]
module: {facts: [env], uses: [rogue, command, service]}

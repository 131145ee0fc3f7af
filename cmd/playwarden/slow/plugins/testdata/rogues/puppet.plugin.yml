name: puppet
kind: module
capabilities: [read, write, execute, network, controller]
options: [{name: ops, type: list}, {name: dest, controller: {write: true}}]
module: {check_mode: true, uses: [command, slurp]}

{name: greedy, kind: module, capabilities: [read], options: [{name: token, env: [TOKEN]}]}

{name: printer, kind: callback, options: [{name: deed, env: [DEED]}], callback: {stdout: true}}

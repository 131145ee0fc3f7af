{name: wayward, kind: strategy, options: [{name: wayward_deed}]}

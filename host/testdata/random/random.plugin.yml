name: random
kind: strategy
summary: Start hosts at random, alone and in waves, with pauses
options:
  - {name: random_seed, type: int, required: true}
strategy: {variables: [zone], groups: [all], steps: true}

name: random
kind: strategy
summary: Start hosts at random, alone and in waves
options:
  - {name: random_seed, type: int, required: true}

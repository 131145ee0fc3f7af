name: lockstep
kind: strategy
summary: Start hosts at random, while claiming to keep them in step
strategy:
  lockstep: true
  groups: [all]
  steps: true

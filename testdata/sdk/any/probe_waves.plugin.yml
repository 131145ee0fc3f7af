name: probe_waves
kind: strategy
summary: Start the hosts at the earliest step as a wave, once none is running
strategy: {lockstep: true}

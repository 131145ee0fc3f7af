name: probe_same
kind: filter
summary: Return the value, after reading it

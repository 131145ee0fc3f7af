name: probe_batch
kind: module
summary: Send one request that tries to read "first", then reads "second" and "third"
capabilities: [read]

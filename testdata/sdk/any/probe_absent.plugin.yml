name: probe_absent
kind: module
summary: A name that no program registers

name: probe_crash
kind: module
summary: Give up in the language's own way

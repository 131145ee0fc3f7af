name: probe_count
kind: filter
summary: Count the calls that its memory knows of

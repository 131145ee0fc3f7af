- name: counts the hosts inside
  hosts: [a, b, c, d]
  forks: 2
  steps: 2
  slow: [b]
  skip: {c: [1, 2]}
  expect:
    starts: ["a:1 b:1", "a:2", "d:1", "d:2", "b:2"]

- name: counts failed and unreachable hosts against the limit
  hosts: [a, b, c, d]
  forks: 1
  steps: 1
  failure_limit: 1
  fail: {a: 1}
  unreachable: {b: 1}
  expect:
    starts: ["a:1", "b:1"]
    never_started: [c, d]

- name: has no limit unless the play does
  hosts: [a, b]
  forks: 1
  steps: 1
  fail: {a: 1}
  expect:
    starts: ["a:1", "b:1"]

- name: reads names and options, and can fail
  hosts: [a, "é=€"]
  options: {probe_window_refuse: "é=€"}
  expect: {error: "cannot go on: refused é=€"}

- name: the canary finishes before the others start
  hosts: [a, b, c]
  steps: 2
  expect:
    starts: ["a:1", "a:2", "b+c:1", "b+c:2"]

- name: a failed canary spares the others
  hosts: [a, b, c, d]
  options: {canary_count: 2}
  fail: {b: 2}
  expect:
    starts: ["a+b:1", "a+b:2", "a:3"]
    never_started: [c, d]

- name: an unreachable canary proves nothing
  hosts: [a, b]
  unreachable: {a: 1}
  expect:
    never_started: [b]

- name: a later failure stops only that host
  hosts: [a, b, c]
  steps: 2
  options: {canary_hosts: [c]}
  fail: {a: 1}
  expect:
    starts: ["c:1", "c:2", "a+b:1", "b:2"]

- name: refuses to run without a canary
  hosts: [a, b]
  options: {canary_hosts: [z]}
  expect: {error: none of canary_hosts}

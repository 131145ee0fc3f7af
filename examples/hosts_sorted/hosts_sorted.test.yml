- name: sorts each wave by name
  hosts: [c, a, b]
  steps: 2
  fail: {a: 1}
  expect:
    starts: ["a+b+c:1", "b+c:2"]

- name: hosts wait for those at earlier steps
  hosts: [a, b, c]
  steps: 4
  skip: {a: [1, 2], c: [2]}
  fail: {b: 3}
  expect:
    starts: ["b+c:1", "b:2", "a+b+c:3", "a+c:4"]

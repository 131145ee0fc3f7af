- name: lists hosts and groups in order
  args: {count: 2}
  expect:
    value:
      hosts:
        - {name: h1, groups: [probed], vars: {number: 1}}
        - {name: h2, groups: [probed], vars: {number: 2}}
      groups:
        - {name: outer, children: [probed], vars: {zone: é}}

- name: fails
  args: {count: 0}
  expect: {error: there are no hosts}

- name: sees what is named, and is woken by its timers
  hosts: [a, b]
  steps: 2
  options: {probe_fleet_by: rack, probe_fleet_groups: [web]}
  variables:
    a: {delay: 60000, rack: "é=\"1"}
    b: {delay: 500}
  groups: {zone_x: [a], web: [a, b], db: [b]}
  names: [Drain, "Ré=start"]
  tags: [[lb, slow]]
  expect:
    starts: ["b:1", "b:2", "a:1", "a:2"]
    seconds: 122
    notices:
      - 'a rack=é="1 in web zone_x at Drain lb slow'
      - b rack= in web at Drain lb slow
      - b rack= in web at Ré=start
      - 'a rack=é="1 in web zone_x at Ré=start'

- name: sees nothing else
  hosts: [a]
  steps: 1
  variables: {a: {rack: r1}}
  groups: {web: [a]}
  expect:
    notices: [a rack= in at step 1]

- name: cannot wait for ever
  hosts: [a]
  variables: {a: {delay: 90000000}}
  expect: {error: more than a day}

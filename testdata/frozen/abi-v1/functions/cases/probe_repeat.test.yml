- name: reads its arguments
  value: é
  args: {times: "3", tail: "!"}
  expect: {value: ééé!}

- name: warns
  value: a
  args: {times: 0}
  expect: {value: "", warnings: [nothing is left]}

- name: fails
  value: a
  args: {times: -1}
  expect: {error: times is negative}

- name: an integer beyond 64 bits is an error
  value: a
  args: {times: 100000000000000000000}
  expect: {error: probe_repeat}

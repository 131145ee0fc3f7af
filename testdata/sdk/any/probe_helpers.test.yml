- name: has the clock, sleep and hand-over
  args: {data: é}
  expect:
    result: {slept: true, ping: é}

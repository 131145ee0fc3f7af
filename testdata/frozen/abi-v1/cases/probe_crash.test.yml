- name: the message reaches the user
  expect: {error: out of ideas}

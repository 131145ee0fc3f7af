- name: there is room for a kilobyte
  args: {path: $WORK, at_least: 1K}

- name: there is none for an exabyte
  args: {path: $WORK, at_least: 1E}
  expect: {error: and needs 1152921504606846976}

- name: a missing path is an error
  args: {path: $WORK/missing, at_least: 1K}
  expect: {error: no such file}

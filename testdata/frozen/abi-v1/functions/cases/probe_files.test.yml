- name: reads files, and knows a missing one
  files: {a: "one\n", sub/b: é}
  terms: [a, missing, $WORK/sub/b]
  expect: {value: ["one\n", "-", é]}

- name: no terms give an empty list
  expect: {value: []}

- name: marks a secret
  files: {key: open sesame}
  terms: [key]
  args: {hide: true}
  expect: {value: [open sesame], secret: true}

- name: passes on another failure
  files: {sub/b: ""}
  terms: [sub]
  expect: {error: not a regular file}

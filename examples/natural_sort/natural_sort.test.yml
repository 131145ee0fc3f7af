- name: compares numbers by their value
  value: [web10, db1, web2, web, web2a]
  expect: {value: [db1, web, web2, web2a, web10]}

- name: reverses
  value: [v1.9, v1.10]
  args: {reverse: true}
  expect: {value: [v1.10, v1.9]}

- name: refuses what is no list of strings
  value: [1]
  expect: {error: a list of strings}

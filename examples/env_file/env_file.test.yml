- name: makes the file
  args: {path: env, name: A, value: "1"}
  expect: {changed: true, files: {env: "A=1\n"}}

- name: replaces the first line with that name, and drops the others
  files: {env: "# top\nA=0\nAB=2\nA=3"}
  args: {path: env, name: A, value: "1"}
  expect: {changed: true, files: {env: "# top\nA=1\nAB=2\n"}}

- name: adds after a last line that has no end
  files: {env: "B=2"}
  args: {path: env, name: A, value: ""}
  expect: {changed: true, files: {env: "B=2\nA=\n"}}

- name: removes
  files: {env: "A=1\nB=2\n"}
  args: {path: env, name: A}
  expect: {changed: true, files: {env: "B=2\n"}}

- name: makes no file to remove from
  args: {path: env, name: A}
  expect: {files: {env: null}}

- name: refuses a value that would add another variable
  args: {path: env, name: A, value: "1\nB=2"}
  expect: {error: one line}

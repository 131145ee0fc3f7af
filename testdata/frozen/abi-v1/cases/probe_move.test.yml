- name: no padding
  files: {a: "abc"}
  args: &args {src: a, dest: b}
  expect:
    changed: true
    files: {a: null, b: "abc"}
    result: {mode: 0640, size: 3, diff: {before: a, after: b}}

- name: one padding character, and the alphabet's end
  files: {a: "???>>>~~"}
  args: *args
  expect: {changed: true, files: {b: "???>>>~~"}}

- name: two padding characters, and a zero byte
  files: {a: "é\0\n"}
  args: *args
  expect: {changed: true, files: {b: "é\0\n"}}

- name: an empty file
  files: {a: ""}
  args: {src: $WORK/a, dest: "$WORK/b \"é\""}
  expect: {changed: true, files: {"b \"é\"": ""}, result: {size: 0}}

- name: an error's code tells a missing file from other faults
  files: {b: "moved"}
  args: *args
  expect: {changed: false}

- name: a missing path is no error for stat
  args: *args
  expect: {error: neither file is there}

- name: a failed read fails the task with the engine's message
  files: {a/inside: ""}
  args: *args
  expect: {error: is a directory}

- name: a failed write does too
  files: {a: "kept"}
  args: {src: a, dest: missing/b}
  expect: {error: no such file or directory, files: {a: "kept"}}

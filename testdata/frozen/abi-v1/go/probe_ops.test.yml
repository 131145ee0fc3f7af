- name: reads a file
  files: {a: "abc"}
  args: {ops: [{read: {path: a}}]}
  expect: {result: {replies: [{data: YWJj}]}}

- name: makes the file
  args: {path: a.json, key: debug, value: true, mode: "0600"}
  expect:
    changed: true
    files: {a.json: "{\n  \"debug\": true\n}\n"}

- name: keeps the order and the numbers of the rest
  files: {a.json: '{"z": 1.0, "80": 9007199254740993}'}
  args: {path: a.json, key: "22", value: ssh}
  expect:
    changed: true
    files: {a.json: "{\n  \"z\": 1.0,\n  \"80\": 9007199254740993,\n  \"22\": \"ssh\"\n}\n"}

- name: leaves the layout alone if the value is right
  files: {a.json: '{"port":80}'}
  args: {path: a.json, key: port, value: 80}
  expect: {changed: false}

- name: refuses a list
  files: {a.json: "[]"}
  args: {path: a.json, key: port, value: 80}
  expect: {error: does not hold an object}

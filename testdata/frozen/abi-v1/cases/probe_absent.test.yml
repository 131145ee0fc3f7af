- name: is reported by name
  expect: {error: "names probe_absent, but no module is registered"}

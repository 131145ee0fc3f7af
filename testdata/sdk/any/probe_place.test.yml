- name: makes a file with a symbolic mode, which check mode predicts and a second run leaves alone
  args: {dest_path: new, url: "http://api.test/text", mode: "u=rwx,g=r,o="}
  http: &api [{url: "http://api.test/text", response: {status: 203, body: é}}]
  expect: {changed: true, result: {status: 203, bits: 0740}, files: {new: é}}

- name: changes only the mode
  files: {old: é}
  args: {dest_path: old, url: "http://api.test/text", mode: 0600}
  http: *api
  expect: {changed: true, result: {bits: 0600}}

- name: needs no attributes
  files: {old: é}
  args: {dest_path: old, url: "http://api.test/text"}
  http: *api
  expect: {changed: false}

- name: fails for an owner that is not there
  files: {old: é}
  args: {dest_path: old, url: "http://api.test/text", owner: nobody-at-all}
  http: *api
  expect: {error: failed to look up user nobody-at-all}

- name: makes no file for an owner that is not there
  args: {dest_path: new, url: "http://api.test/text", owner: nobody-at-all}
  http: *api
  expect: {error: failed to look up user nobody-at-all, files: {new: null}}

- name: replaces the content
  files: {old: before}
  args: {dest_path: old, url: "http://api.test/text", mode: "0640"}
  http: *api
  expect: {changed: true, result: {bits: 0640}, files: {old: é}}

- name: sets the attributes alone
  files: {old: kept}
  args: {dest_path: old, url: "http://api.test/empty", mode: "u=r,go="}
  http: &empty [{url: "http://api.test/empty", response: {status: 204}}]
  expect: {changed: true, result: {bits: 0400}, files: {old: kept}}

- name: attributes alone make no file
  args: {dest_path: new, url: "http://api.test/empty", mode: "0600"}
  http: *empty
  expect: {error: absent, files: {new: null}}

- name: a request that the case does not list goes nowhere
  args: {dest_path: new, url: "http://api.test/other"}
  http: []
  expect: {error: does not list under http}

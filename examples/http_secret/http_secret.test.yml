- name: gets a secret, and marks it
  env: &store {SECRET_STORE_URL: "https://store.test/v1/", SECRET_STORE_TOKEN: t0ken}
  terms: [app/my db]
  http:
    - url: https://store.test/v1/app/my%20db
      headers: {Authorization: Bearer t0ken}
      response: {json: {value: open sesame}}
  expect: {value: [open sesame], secret: true}

- name: fails for a secret that is not there
  env: *store
  terms: [app/db]
  http: [{url: "https://store.test/v1/app/db", response: {status: 404}}]
  expect: {error: the store answered 404 for app/db}

- name: fails for a field that is not there
  env: *store
  terms: [app/db]
  args: {field: password}
  http: [{url: "https://store.test/v1/app/db", response: {json: {value: open sesame}}}]
  expect: {error: app/db has no field password}

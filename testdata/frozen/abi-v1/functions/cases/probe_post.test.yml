- name: makes requests, for which no status is an error
  env: {PROBE_TOKEN: t0ken}
  terms: [é, second]
  args: {url: "http://store.test/a?b=c"}
  http:
    - url: http://store.test/a?b=c
      method: POST
      headers: {X-Token: t0ken}
      body: é
      response: {headers: {Content-Type: text/plain}, body: first é}
    - {url: "http://store.test/a?b=c", method: POST, body: second, response: {status: 404}}
  expect: {value: ["200 text/plain first é", "404  "]}

name: probe_post
kind: lookup
summary: Sleep, post each term, and return the status, the type and the body of the response
capabilities: [network]
options:
  - {name: url, required: true}
  - {name: token, required: true, secret: true, env: [PROBE_TOKEN]}

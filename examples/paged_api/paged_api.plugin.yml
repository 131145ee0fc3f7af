name: paged_api
kind: inventory
summary: List the machines of a paged HTTP API
description: >-
  Each page is {"results": [{"name", "address", "role", "labels"}], "next": URL}. A machine joins the group of its role,
  and has its labels in the variable labels.
capabilities: [network]
options:
  - {name: url, required: true, description: The first page.}
  - {name: token, secret: true, env: [PAGED_API_TOKEN], description: "A bearer token, if the API needs one."}
example: |
  # playwarden plugin add inventory_plugins/paged_api/paged_api.wasm --grant network:cmdb.example.com:443,env:PAGED_API_TOKEN
  plugin: paged_api
  url: https://cmdb.example.com/api/machines
  keyed_groups:
    - {key: labels.zone, prefix: zone}

- name: follows the pages
  args: {url: "https://cmdb.test/machines", token: t0ken}
  http:
    - url: https://cmdb.test/machines
      response:
        json: {results: [{name: web1, address: 192.0.2.1, role: web, labels: {zone: a, rack: 7}}], next: "?page=2"}
    - url: https://cmdb.test/machines?page=2
      headers: {Authorization: Bearer t0ken}
      response:
        json: {results: [{name: spare}], next: null}
  expect:
    value:
      hosts:
        - {name: web1, groups: [web], vars: {ansible_host: 192.0.2.1, labels: {zone: a, rack: 7}}}
        - {name: spare, groups: [], vars: {labels: {}}}
      groups: []

- name: gives no half of the fleet if a page fails
  args: {url: "https://cmdb.test/machines"}
  http:
    - {url: "https://cmdb.test/machines", response: {json: {results: [{name: web1}], next: "?page=2"}}}
    - {url: "https://cmdb.test/machines?page=2", response: {status: 503}}
  expect: {error: answered 503}

- name: stops at a page that it has seen
  args: {url: "https://cmdb.test/machines"}
  http:
    - {url: "https://cmdb.test/machines", response: {json: {results: [], next: /machines}}}
  expect: {error: go round in a circle}

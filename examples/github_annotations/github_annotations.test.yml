- name: annotates the recorded run's failures
  options: {workspace: /srv/site}
  expect:
    contains:
      - "title=db1%3A Reach the host::"
      - "::warning file=site.yml,line=16,title=web1%3A Probe the old API::"
      - "::error file=check.yml,line=3,title=web2%3A Check the health::The site is down.%0ASee the log.\n"

- name: a message cannot start another command
  events:
    - {type: task_start, task_id: 1, task: {name: "a,b", path: "/x.yml:2"}}
    - {type: result, task_id: 1, host: h, status: ok}
    - {type: result, task_id: 1, host: h, status: failed, result: {msg: "5%\n::stop-commands::x"}}
  expect:
    stdout: "::error file=/x.yml,line=2,title=h%3A a%2Cb::5%25%0A::stop-commands::x\n"

- name: posts a failure, and the totals
  options: {url: "https://hooks.example.com/T0KEN"}
  events:
    - {type: task_start, task_id: 1, task: {name: Restart "web"}}
    - {type: result, task_id: 1, host: a, status: failed}
    - {type: result, task_id: 1, host: b, status: failed, ignored: true}
    - {type: recap, recap: {hosts: [{host: a, failed: 1}, {host: b, ignored: 1}]}}
  http:
    - method: POST
      url: https://hooks.example.com/T0KEN
      headers: {Content-Type: application/json}
      body: '{"text":"a failed: Restart \"web\"","run":"00000000-0000-4000-8000-000000000001"}'
    - method: POST
      url: https://hooks.example.com/T0KEN
      body: '{"text":"Finished. Hosts that failed or never started: 1","run":"00000000-0000-4000-8000-000000000001"}'

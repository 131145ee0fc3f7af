- name: sends and saves
  options: {file: saved}
  events:
    - {type: task_start, task_id: 1, task: {name: Drain, tags: ["é", slow]}}
  http:
    - {method: PUT, url: "https://hooks.example/task", headers: {X-Task: Drain}, body: "é"}
  expect:
    files: {saved: "é"}
    modes: {saved: "0640"}

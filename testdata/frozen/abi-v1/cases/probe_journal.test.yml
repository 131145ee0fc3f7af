- name: finds each result's task, and keeps its state between calls
  options: {prefix: "é", folder: out}
  events:
    - {type: play_start, play: {id: 1, name: One}}
    - {type: task_start, task_id: 1, task: {name: First}}
    - {type: task_start, task_id: 2, task: {name: "Second \"€\""}}
    - {type: result, time: 1700000000000001, task_id: 2, host: b, status: changed, result: {msg: "two\nlines", other: 1}}
    - {type: result, time: 2, task_id: 1, host: a, status: ok}
    - {type: play_start, play: {id: 2, name: Two}}
    - {type: task_start, task_id: 3, task: {name: Third}}
    - {type: result, time: 3, task_id: 3, host: a, status: failed, result: {msg: broken}}
    - {type: recap, recap: {hosts: [{host: a, ok: 1}, {host: b, ok: 2}]}}
  expect:
    stdout: |
      é 1700000000000001 b changed Second "€": two
      lines
      é 2 a ok First:
      a=1
      b=2
    stderr: |
      é 3 a failed Third: broken
    files: {out/count: "3 results"}

- name: learns of a failed save
  events: []
  expect:
    stdout: "not saved: permission\n"

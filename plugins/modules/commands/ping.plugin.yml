name: ansible.builtin.ping
kind: module
summary: Check that the target can be reached and can run modules
example: |
  - ping:
options:
  - {name: data, default: pong, description: What to answer. The word crash fails the task.}
module:
  only_looks: true
  check_mode: true
  returns:
    - {name: ping, description: The value of data.}

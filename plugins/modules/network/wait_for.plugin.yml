name: ansible.builtin.wait_for
kind: module
summary: Wait for a port, a file or some text
description: >-
  Looks again and again, from the target, until the condition holds or the time is up. With neither port nor path it
  only waits for timeout.
example: |
  - ansible.builtin.wait_for:
      port: 5432
      timeout: 60
capabilities: [read, network]
options:
  - name: host
    default: 127.0.0.1
    description: The host whose port is tried.
  - name: port
    type: int
    description: The TCP port.
  - name: path
    type: path
    description: A file to wait for, in place of a port.
  - name: search_regex
    description: A pattern that the file, or what the server says first, must match.
  - name: state
    default: started
    choices: [started, present, stopped, absent, drained]
    description: >-
      Whether to wait for it to be there or to be gone, or for a port of the target to have no active connections.
  - name: timeout
    type: int
    default: 300
    description: The seconds after which the task fails.
  - name: delay
    type: int
    default: 0
    description: The seconds to wait before the first look.
  - name: sleep
    type: int
    default: 1
    description: The seconds between two looks.
  - name: connect_timeout
    type: int
    default: 5
    description: The seconds that one attempt to connect may take.
  - name: exclude_hosts
    type: list
    elements: str
    description: The peers whose connections do not keep a port from being drained.
  - name: active_connection_states
    type: list
    elements: str
    default: [ESTABLISHED, FIN_WAIT1, FIN_WAIT2, SYN_RECV, SYN_SENT, TIME_WAIT]
    description: The TCP states that count as active.
  - name: msg
    description: The message to fail with when the time is up.
module:
  only_looks: true
  returns:
    - name: elapsed
      description: The seconds that it waited.
    - name: match_groups
      description: The groups of search_regex. match_groupdict has the named ones.

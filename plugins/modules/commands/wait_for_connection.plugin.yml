name: ansible.builtin.wait_for_connection
kind: module
summary: Wait until the target can be reached
description: Each try makes a new connection, so this also serves after a reboot.
example: |
  - wait_for_connection: {delay: 10, timeout: 300}
options:
  - {name: timeout, type: int, default: 600, description: How many seconds to keep trying.}
  - {name: delay, type: int, default: 0, description: Seconds to wait before the first try.}
  - {name: sleep, type: int, default: 1, description: Seconds between tries.}
  - {name: connect_timeout, type: int, default: 5, description: Seconds that one try may take.}
module:
  final_arguments: ["*"]
  only_looks: true
  no_async: true
  returns:
    - {name: elapsed, description: The seconds that were spent waiting.}

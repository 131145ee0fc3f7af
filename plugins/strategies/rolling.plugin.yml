name: rolling
kind: strategy
summary: Slide a window over the hosts, and stop when too many fail
description: >-
  At most rolling_window hosts are inside the play at once, and the next starts as soon as one has finished its
  handlers. Unlike with serial, a slow host holds up only its own place. Once more hosts have failed or become
  unreachable than max_fail_percentage or any_errors_fatal allows, those inside finish, no more start, and the recap
  names the ones that never did.
example: |
  - hosts: web
    strategy: rolling
    max_fail_percentage: 10
    vars:
      rolling_window: 25%
      rolling_by: zone
      rolling_soak: 60
options:
  - name: rolling_window
    type: raw
    default: 1
    description: How many hosts may be inside the play, as a number or as a percentage of the zone or batch, rounded down to at least one.
  - name: rolling_by
    description: A host variable whose values are the zones. One zone is finished before the next begins, and the window applies inside it.
  - name: rolling_soak
    type: float
    description: For how many seconds a host that has finished keeps its place in the window.
strategy:
  failure_limit: true
  variables_from: [rolling_by]

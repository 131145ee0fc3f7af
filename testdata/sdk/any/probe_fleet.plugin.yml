name: probe_fleet
kind: strategy
summary: Describe each waiting host in a notice, and start it when a timer of as many milliseconds as its variable delay rings
options:
  - {name: probe_fleet_by, description: One more variable.}
  - {name: probe_fleet_groups, type: list, description: More groups.}
strategy:
  variables: [delay]
  variables_from: [probe_fleet_by]
  groups: ["zone_*"]
  groups_from: [probe_fleet_groups]
  steps: true

name: probe_window
kind: strategy
summary: Keep as many hosts in the play as there are forks, and decline the rest past the failure limit
options:
  - {name: probe_window_refuse, description: The name of a host whose presence is an error., default: ""}
strategy: {failure_limit: true}

- name: show_custom_stats
  description: Include what set_stats stored.
  type: bool
  default: false
  env: [ANSIBLE_SHOW_CUSTOM_STATS]
  config: [defaults.show_custom_stats]

- name: display_ok_hosts
  description: Show the hosts on which a task changed nothing.
  type: bool
  default: true
  env: [ANSIBLE_DISPLAY_OK_HOSTS]
  config: [defaults.display_ok_hosts]
- name: display_skipped_hosts
  description: Show the hosts on which a task was skipped.
  type: bool
  default: true
  env: [ANSIBLE_DISPLAY_SKIPPED_HOSTS]
  config: [defaults.display_skipped_hosts]
- name: display_failed_stderr
  description: Print failures on standard error.
  type: bool
  default: false
  env: [ANSIBLE_DISPLAY_FAILED_STDERR]
  config: [defaults.display_failed_stderr]
- name: show_custom_stats
  description: Show what set_stats stored, after the recap.
  type: bool
  default: false
  env: [ANSIBLE_SHOW_CUSTOM_STATS]
  config: [defaults.show_custom_stats]
- name: show_per_host_start
  description: Say when a task starts on each host.
  type: bool
  default: false
  env: [ANSIBLE_SHOW_PER_HOST_START]
  config: [defaults.show_per_host_start]
- name: show_task_path_on_failure
  description: Show the file and line of a task that fails.
  type: bool
  default: false
  env: [ANSIBLE_SHOW_TASK_PATH_ON_FAILURE]
  config: [defaults.show_task_path_on_failure]
- name: check_mode_markers
  description: Mark the runs, plays and tasks that are in check mode.
  type: bool
  default: false
  env: [ANSIBLE_CHECK_MODE_MARKERS]
  config: [defaults.check_mode_markers]

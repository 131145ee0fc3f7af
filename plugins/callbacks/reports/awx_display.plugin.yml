name: awx_display
kind: callback
summary: Report a run to ansible-runner, and through it to AWX
description: >-
  ansible-runner selects this callback and sets its options. It prints what the default callback prints, with the marks
  by which the runner cuts the output into events.
capabilities: [controller, artifacts]
options:
  - name: data_dir
    description: The runner's folder of artifacts. Without it, each event's data travels in the output.
    controller: {write: true}
    env: [AWX_ISOLATED_DATA_DIR]
  - name: layout
    description: The callback whose output is imitated, which is default, minimal, oneline, yaml or debug.
    env: [ORIGINAL_STDOUT_CALLBACK]
  - name: omit_event_data
    description: Leave every event's data out.
    type: bool
    env: [RUNNER_OMIT_EVENTS]
  - name: only_failed_event_data
    description: Leave the data out of every event but that of a failed task or async job.
    type: bool
    env: [RUNNER_ONLY_FAILED_EVENTS]
  - name: max_result_size
    description: The size in bytes beyond which a result is left out of its event.
    type: int
    default: 700000
    env: [MAX_EVENT_RES]
  - {name: job_id, description: The job in AWX., type: int, env: [JOB_ID]}
  - {name: ad_hoc_command_id, description: The ad hoc command in AWX., type: int, env: [AD_HOC_COMMAND_ID]}
  - {name: project_update_id, description: The project update in AWX., type: int, env: [PROJECT_UPDATE_ID]}
  - include: ../display/default_options.yml
  - include: ../display/result_options.yml
callback:
  stdout: true
  results: all

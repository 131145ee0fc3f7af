name: ansible.posix.profile_tasks
kind: callback
summary: Show when each task starts, and at the end which took longest
description: A task's time lasts until the next task starts, on any host.
options:
  - name: output_limit
    description: How many tasks the summary has, or all.
    default: "20"
    env: [PROFILE_TASKS_TASK_OUTPUT_LIMIT]
    config: [callback_profile_tasks.task_output_limit]
  - name: sort_order
    description: The summary's order by time. With none, the tasks are in the order in which they ran.
    default: descending
    choices: [descending, ascending, none]
    env: [PROFILE_TASKS_SORT_ORDER]
    config: [callback_profile_tasks.sort_order]
  - name: summary_only
    description: Print nothing at the start of a task.
    type: bool
    default: false
    env: [PROFILE_TASKS_SUMMARY_ONLY]
    config: [callback_profile_tasks.summary_only]
callback:
  needs_enabled: true
  events: [playbook_start, task_start, recap]

name: html
kind: callback
summary: Write the run as one web page, with hosts against tasks, a timeline, failures and diffs
description: >-
  The page is a private file that needs no network. It has the results of failures and of debug, and from -v on all
  results. With --diff it has the diffs, and under "playwarden plan" the plan.
capabilities: [controller]
options:
  - name: file
    description: The page to write. It has no default, because a callback writes only where it is told to.
    required: true
    controller: {write: true}
    env: [PLAYWARDEN_HTML_FILE]
    config: [callback_html.file]
callback:
  needs_enabled: true
  for_people: true
  events: [playbook_start, play_start, task_start, host_start, item, result, warning, error, recap, plan, run_end]
  results: shown

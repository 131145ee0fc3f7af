name: ansible.builtin.junit
kind: callback
summary: Write a JUnit report, with a test case for each task on each host
description: >-
  Each playbook gets a private file PLAYBOOK-TIME.xml. A task that fails is a failure, and one whose host is
  unreachable is an error. A failing task passes if its name has EXPECTED FAILURE, and TOGGLE RESULT
  in a name swaps passing and failing. A case's name never has the task's arguments.
capabilities: [controller]
options:
  - name: output_dir
    description: The folder for the reports.
    default: ~/.ansible.log
    controller: {write: true}
    env: [JUNIT_OUTPUT_DIR]
    config: [callback_junit.output_dir]
  - name: fail_on_change
    description: A task that changes something fails.
    type: bool
    default: false
    env: [JUNIT_FAIL_ON_CHANGE]
  - name: fail_on_ignore
    description: A failure counts in spite of ignore_errors.
    type: bool
    default: false
    env: [JUNIT_FAIL_ON_IGNORE]
  - name: include_setup_tasks_in_report
    description: Gathering facts is a case too.
    type: bool
    default: true
    env: [JUNIT_INCLUDE_SETUP_TASKS_IN_REPORT]
  - name: test_case_prefix
    description: Of the tasks that do not fail, only those whose names start with this are cases.
    env: [JUNIT_TEST_CASE_PREFIX]
  - name: task_class
    description: A case's class is its file, without the ending and the line.
    type: bool
    default: false
    env: [JUNIT_TASK_CLASS]
  - name: task_relative_path
    description: The folder that the classes are relative to.
    type: path
    env: [JUNIT_TASK_RELATIVE_PATH]
  - name: replace_out_of_tree_path
    description: What stands for the folder of a file outside task_relative_path.
    env: [JUNIT_REPLACE_OUT_OF_TREE_PATH]
callback:
  needs_enabled: true
  for_people: true
  events: [playbook_start, play_start, task_start, host_start, result, recap, run_end]
  results: all

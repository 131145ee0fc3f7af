name: ansible.builtin.raw
kind: module
summary: Run a command line in the login shell, without the agent
description: Works on any host that has SSH, also one whose platform has no agent.
example: |
  - raw: uname -sm
capabilities: [execute]
options:
  - {name: cmd, required: true, description: "The command line, usually given as the task's free-form text."}
  - {name: executable, description: The shell that runs it.}
  - {name: chdir, description: "Has no effect, as in Ansible, and gives a warning."}
  - {name: creates, description: "Has no effect, as in Ansible, and gives a warning."}
  - {name: removes, description: "Has no effect, as in Ansible, and gives a warning."}
module:
  final_arguments: ["*"]
  free_form: cmd
  no_async: true
  returns:
    - {name: rc, description: The exit code.}
    - {name: stdout, description: The output. stdout_lines holds the same as a list.}
    - {name: stderr, description: The error output. stderr_lines holds the same as a list.}

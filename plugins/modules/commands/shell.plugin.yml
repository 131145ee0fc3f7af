name: ansible.builtin.shell
kind: module
summary: Run a command line through a shell
description: >-
  Pass variables through the filter quote. A command that runs always counts as a change. Check mode skips it, unless
  creates or removes tell whether it would run.
example: |
  - shell: grep -c {{ word | quote }} /var/log/app/*.log > /tmp/counts
capabilities: [read, execute]
options:
  - include: command_options.yml
  - {name: executable, type: path, description: The shell to use in place of /bin/sh.}
module:
  runs_command: true
  shell: {option: executable}
  check_mode: true
  free_form: cmd
  detaches: true
  returns:
    - {name: cmd, description: The command that was given.}
    - {name: rc, description: "Its exit code, or minus the signal that killed it."}
    - {name: stdout, description: Its output. stdout_lines holds the same as a list.}
    - {name: stderr, description: Its error output. stderr_lines holds the same as a list.}
    - {name: start, description: "When it began, by the clock of the target."}
    - {name: end, description: When it ended.}
    - {name: delta, description: How long it took.}

name: ansible.builtin.command
kind: module
summary: Run a program without a shell
description: >-
  Pipes, redirections and wildcards mean nothing here; use shell for those. A command that runs always counts as a
  change. Check mode skips it, unless creates or removes tell whether it would run.
example: |
  - command: make install
    args: {chdir: /srv/app, creates: /usr/local/bin/app}
capabilities: [read, execute]
options:
  - include: command_options.yml
  - {name: expand_argument_vars, type: bool, default: true, description: Replace ~ and $NAME in each word. An unknown name stays.}
  - {name: executable, description: "Draws a warning and is not used, as in Ansible. The module shell takes it."}
  - {name: _uses_shell, type: bool, default: false, description: Behave as the module shell.}
module:
  runs_command: true
  shell: {option: executable, if: _uses_shell}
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

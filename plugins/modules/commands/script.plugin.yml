name: ansible.builtin.script
kind: module
summary: Send a script from the controller to the target, and run it
description: >-
  The script's arguments are read by /bin/sh. Over SSH, stdout also holds the error output and its lines end in CR LF,
  as on a terminal, unless ansible_ssh_use_tty is false. Check mode skips it, unless creates or removes tell whether it would run.
example: |
  - script: seed.sh --size 10
    args: {creates: /srv/app/seeded}
capabilities: [read, write, execute, controller]
options:
  - name: cmd
    controller: {folder: files, first_word: true}
    description: The script's path on the controller, and then its arguments. It can also be the task's free-form text.
  - {name: chdir, description: The absolute path of the folder to run in.}
  - {name: creates, type: path, description: "If this path exists, the script does not run."}
  - {name: removes, type: path, description: "If this path does not exist, the script does not run."}
  - {name: executable, description: The interpreter to run the script with.}
  - {name: decrypt, type: bool, default: true, description: Decrypt a script that is a vault.}
required_one_of: [[cmd]]
module:
  final_arguments: ["*"]
  check_mode: true
  free_form: cmd
  no_async: true
  returns:
    - {name: rc, description: The exit code.}
    - {name: stdout, description: The output. stdout_lines holds the same as a list.}
    - {name: stderr, description: The error output. stderr_lines holds the same as a list.}

name: ansible.builtin.expect
kind: module
summary: Run a command on a terminal and answer its prompts
description: >-
  Runs the command without a shell. Whenever its output matches a pattern, the answer and a line end are typed. Set
  no_log if an answer is a secret.
example: |
  - ansible.builtin.expect:
      command: passwd ada
      responses:
        (?i)password: "{{ new_password }}"
    no_log: true
capabilities: [execute]
options:
  - name: command
    required: true
    description: The command line.
  - name: responses
    type: dict
    required: true
    description: >-
      Regular expressions, each with its answer, or with a list of answers for its first, second and later matches.
  - name: chdir
    type: path
    description: The folder to run in.
  - name: creates
    type: path
    description: Do not run if this path exists.
  - name: removes
    type: path
    description: Do not run unless this path exists.
  - name: timeout
    type: raw
    default: 30
    description: The seconds to wait for the next prompt, or for the end. null waits for ever.
  - name: echo
    type: bool
    default: false
    description: Show the answers in the output.
module:
  returns:
    - name: stdout
      description: All that the terminal showed.
    - name: rc
      description: The exit code, or null after a timeout.
    - name: start
      description: When the command began. end and delta come with it.

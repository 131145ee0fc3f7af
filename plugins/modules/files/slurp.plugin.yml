name: ansible.builtin.slurp
kind: module
summary: Read a file on the target into the task's result
description: >-
  The content comes in base64, whole and in memory. Use fetch for a large file.
example: |
  - ansible.builtin.slurp: {src: /etc/machine-id}
    register: id
  - ansible.builtin.debug: {msg: "{{ id.content | b64decode }}"}
capabilities: [read]
options:
  - name: src
    type: path
    required: true
    aliases: [path]
    description: The file to read.
module:
  only_looks: true
  check_mode: true
  returns:
    - name: content
      description: The file's content, in base64.
    - name: encoding
      description: Always base64.
    - name: source
      description: The file's path.

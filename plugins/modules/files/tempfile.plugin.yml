name: ansible.builtin.tempfile
kind: module
summary: Create a private temporary file or folder
description: >-
  Its name is random, and only the acting user can use it. Nothing removes it.
example: |
  - ansible.builtin.tempfile: {state: directory, suffix: .build}
    register: scratch
capabilities: [read, write]
options:
  - name: state
    choices: [directory, file]
    default: file
    description: What to create.
  - name: path
    type: path
    description: The folder to create it in. The default is the target's folder for temporary files.
  - name: prefix
    default: ansible.
    description: The start of the name.
  - name: suffix
    default: ""
    description: The end of the name.
module:
  keeps_service: true
  returns:
    - name: path
      description: What was created.

name: ansible.builtin.replace
kind: module
summary: Replace every match of a regular expression in a file
description: >-
  The task is unchanged on a second run only if the replacement no longer matches, or gives the same text. A file that
  is changed gets LF for all its line ends.
example: |
  - ansible.builtin.replace:
      path: /etc/hosts
      regexp: '\bold\.example\.com\b'
      replace: new.example.com
capabilities: [read, write, execute]
options:
  - name: regexp
    required: true
    description: What to replace. ^ and $ match at each line.
  - name: replace
    default: ""
    description: The replacement, in which \1 and \g<name> stand for groups.
  - name: after
    description: Change only what follows this regular expression, in which a dot matches line ends too.
  - name: before
    description: Change only what precedes this regular expression.
  - include: ../shared/editing.yml
  - include: ../shared/writing.yml
  - include: ../shared/attributes.yml
module:
  overlay: true
  edits: ["{path}"]
  keeps_service: true
  check_mode: true
  diff_mode: true
  returns:
    - name: msg
      description: How many replacements were made.
    - name: backup_file
      description: The old file's copy, if one was made.

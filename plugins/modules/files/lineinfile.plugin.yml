name: ansible.builtin.lineinfile
kind: module
summary: Make sure that one line is in a file, or is not
description: >-
  Replaces the last line that matches, or else adds the line. A file that is changed gets LF for all its line ends.
example: |
  - ansible.builtin.lineinfile:
      path: /etc/ssh/sshd_config
      regexp: ^#?PermitRootLogin
      line: PermitRootLogin no
capabilities: [read, write, execute]
options:
  - name: line
    aliases: [value]
    description: The line.
  - name: state
    choices: [absent, present]
    default: present
    description: absent removes every line that matches.
  - name: regexp
    aliases: [regex]
    description: A regular expression that finds the line to replace. It should match the new line too.
  - name: search_string
    description: Plain text that finds the line to replace.
  - name: backrefs
    type: bool
    default: false
    description: Fill regexp's groups into line, and add nothing if it does not match.
  - name: insertafter
    description: Add the line after the last match of this regular expression. EOF, or no match, means at the end.
  - name: insertbefore
    description: Add the line before the last match of this regular expression. BOF means at the start.
  - name: firstmatch
    type: bool
    default: false
    description: Take the first match, and not the last.
  - name: create
    type: bool
    default: false
    description: Create a missing file and its folders.
  - include: ../shared/editing.yml
  - include: ../shared/writing.yml
  - include: ../shared/attributes.yml
mutually_exclusive:
  - [insertbefore, insertafter]
  - [regexp, search_string]
  - [backrefs, search_string]
module:
  overlay: true
  edits: ["{path}"]
  keeps_service: true
  check_mode: true
  diff_mode: true
  returns:
    - name: msg
      description: line added, line replaced, or how many were removed.
    - name: found
      description: How many lines were removed, for absent.
    - name: backup
      description: The old file's copy, if one was made.

name: ansible.builtin.template
kind: module
summary: Render a Jinja template into a file on the target
description: >-
  Renders src on the controller with the host's variables, and places the outcome as copy does.
example: |
  - ansible.builtin.template:
      src: sshd_config.j2
      dest: /etc/ssh/sshd_config
      mode: "0600"
      validate: sshd -t -f %s
capabilities: [read, write, execute, controller]
options:
  - name: src
    type: path
    required: true
    controller: {folder: templates}
    description: The template, in UTF-8.
  - name: dest
    type: path
    required: true
    description: The file to write, or the folder to write it in.
  - name: force
    type: bool
    default: true
    description: Replace a file that differs. If false, a file that exists is left wholly alone.
  - name: follow
    type: bool
    default: false
    description: Write to the file that a link at dest points to, and do not replace the link.
  - name: directory_mode
    type: raw
    description: The permissions of the folders that are created when dest ends in a slash.
  - name: newline_sequence
    default: "\n"
    choices: ["\n", "\r", "\r\n", '\n', '\r', '\r\n']
    description: What ends a line of the output.
  - name: output_encoding
    default: utf-8
    description: The output's character set.
  - name: trim_blocks
    type: bool
    default: true
    description: Drop the line end that follows a statement.
  - name: lstrip_blocks
    type: bool
    default: false
    description: Drop the indentation before a statement.
  - name: block_start_string
    default: "{%"
    description: What opens a statement.
  - name: block_end_string
    default: "%}"
    description: What closes a statement.
  - name: variable_start_string
    default: "{{"
    description: What opens an expression.
  - name: variable_end_string
    default: "}}"
    description: What closes an expression.
  - name: comment_start_string
    default: "{#"
    description: What opens a comment.
  - name: comment_end_string
    default: "#}"
    description: What closes a comment.
  - include: ../shared/writing.yml
  - include: ../shared/attributes.yml
module:
  final_arguments: [state, newline_sequence, follow, trim_blocks, lstrip_blocks, remote_src]
  overlay: true
  edits: ["{dest}"]
  keeps_service: true
  check_mode: true
  diff_mode: true
  no_async: true
  returns:
    - name: dest
      description: The file's path.
    - name: checksum
      description: The SHA-1 of its content.
    - name: md5sum
      description: The MD5 of a file that was written, up to 32 MiB.
    - name: backup_file
      description: The old file's copy, if one was made.
    - name: state
      description: What is at the path now. Its owner, group, uid, gid, mode and size come with it.

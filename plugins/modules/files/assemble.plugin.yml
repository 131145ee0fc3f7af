name: ansible.builtin.assemble
kind: module
summary: Join the files in a folder into one
description: >-
  Joins them in the order of their names, each starting on a new line, and places the outcome as copy does.
example: |
  - ansible.builtin.assemble: {src: /etc/app/conf.d, dest: /etc/app/app.conf, regexp: '\.conf$'}
capabilities: [read, write, execute, controller]
options:
  - name: src
    type: path
    required: true
    controller: {folder: files, unless: remote_src}
    description: The folder of fragments.
  - name: dest
    type: path
    required: true
    description: The file to write.
  - name: remote_src
    type: bool
    default: true
    description: src is on the target.
  - name: delimiter
    description: A line to put between the fragments. Escapes such as \t are replaced.
  - name: regexp
    description: Take only the files in whose name this regular expression matches.
  - name: ignore_hidden
    type: bool
    default: false
    description: Leave out names that start with a dot.
  - name: follow
    type: bool
    default: false
    description: Write to the file that a link at dest points to, and do not replace the link.
  - name: decrypt
    type: bool
    default: true
    description: Decrypt the fragments on the controller that are vaults.
  - include: ../shared/writing.yml
  - include: ../shared/attributes.yml
module:
  overlay: true
  edits: ["{dest}"]
  keeps_service: true
  check_mode: true
  diff_mode: true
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

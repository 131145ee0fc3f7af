name: ansible.builtin.blockinfile
kind: module
summary: Keep a block of lines in a file, between two markers
description: >-
  Replaces what is between the marker lines, or adds the block with them. Give each block in a file its own marker.
example: |
  - ansible.builtin.blockinfile:
      path: /etc/hosts
      marker: "# {mark} databases"
      block: |
        10.0.0.5 db1
        10.0.0.6 db2
capabilities: [read, write, execute]
options:
  - name: block
    aliases: [content]
    default: ""
    description: The lines between the markers. Without any, the block is removed.
  - name: state
    choices: [absent, present]
    default: present
    description: Whether the block must be there.
  - name: marker
    default: "# {mark} ANSIBLE MANAGED BLOCK"
    description: The line before and after the block.
  - name: marker_begin
    default: BEGIN
    description: What replaces {mark} in the first marker.
  - name: marker_end
    default: END
    description: What replaces {mark} in the second marker.
  - name: insertafter
    description: >-
      Add a new block after the last line that matches this regular expression. EOF, or no match, means at the end.
      With (?m) the first match in the whole text counts.
  - name: insertbefore
    description: Add a new block before the last line that matches. BOF means at the start.
  - name: prepend_newline
    type: bool
    default: false
    description: Keep an empty line before the block.
  - name: append_newline
    type: bool
    default: false
    description: Keep an empty line after the block.
  - name: create
    type: bool
    default: false
    description: Create a missing file and its folders.
  - include: ../shared/editing.yml
  - include: ../shared/writing.yml
  - include: ../shared/attributes.yml
mutually_exclusive:
  - [insertbefore, insertafter]
module:
  overlay: true
  edits: ["{path}"]
  keeps_service: true
  check_mode: true
  diff_mode: true
  returns:
    - name: msg
      description: Block inserted, Block removed or File created.
    - name: backup_file
      description: The old file's copy, if one was made.

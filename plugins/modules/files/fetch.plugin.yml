name: ansible.builtin.fetch
kind: module
summary: Copy a file from the target to the controller
description: >-
  Saves the file as dest/HOST/src, unless it is there already. It is skipped in check mode.
example: |
  - ansible.builtin.fetch: {src: /var/log/app.log, dest: logs}
capabilities: [read, controller]
options:
  - name: src
    type: path
    required: true
    description: The file on the target.
  - name: dest
    required: true
    controller: {write: true}
    description: The folder on the controller. A relative one starts at the playbook.
  - name: flat
    type: bool
    default: false
    description: Save the file as dest itself or, if that ends in a slash, under its own name there.
  - name: fail_on_missing
    type: bool
    default: true
    description: Fail if the file cannot be read.
  - name: validate_checksum
    type: bool
    default: true
    description: Fail if the copy differs from what the file was just before.
  - name: mode
    type: raw
    description: Has no effect, as in Ansible, and gives a warning.
  - name: owner
    type: raw
    description: Has no effect, as in Ansible, and gives a warning.
  - name: group
    type: raw
    description: Has no effect, as in Ansible, and gives a warning.
  - name: validate_md5
    type: raw
    description: Has no effect, as in Ansible, and gives a warning.
module:
  final_arguments: ["*"]
  keeps_service: true
  check_mode: true
  returns:
    - name: dest
      description: The copy's path.
    - name: checksum
      description: The copy's SHA-1.
    - name: md5sum
      description: The copy's MD5, up to 32 MiB.

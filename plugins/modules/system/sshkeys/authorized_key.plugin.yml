name: ansible.posix.authorized_key
kind: module
summary: Add or remove the SSH keys that may log in as a user
description: >-
  Keys are told apart by their data, so new options or a new comment replace a key's line. Other lines stay byte for
  byte. A file that changes is given to the user, with mode 0600.
example: |
  - ansible.posix.authorized_key:
      user: deploy
      key: "{{ lookup('file', 'deploy.pub') }}"
capabilities: [read, write, execute, network]
options:
  - {name: user, required: true, description: Whose keys they are.}
  - {name: key, required: true, description: "Public keys, one on each line, or a URL (http, https or file) from which the target gets them."}
  - {name: state, default: present, choices: [absent, present], description: Whether the file has the keys.}
  - {name: exclusive, type: bool, default: false, description: Remove all other keys and comments. Each round of a loop does so.}
  - {name: key_options, description: "Options that replace the keys' own, such as no-pty."}
  - {name: comment, description: A comment that replaces the keys' own.}
  - {name: path, type: path, description: "The file, if it is not .ssh/authorized_keys in the user's home."}
  - name: manage_dir
    type: bool
    default: true
    description: When the file changes, give its folder to the user, with mode 0700. Turn this off for a folder that users share.
  - {name: follow, type: bool, default: false, description: Follow a link at the file or its folder. Otherwise one at the file is replaced.}
  - {name: validate_certs, type: bool, default: true, description: Check the certificate of an https URL.}
module:
  overlay: true
  edits: ["{path}", "~{user}/.ssh/authorized_keys"]
  keeps_service: true
  check_mode: true
  diff_mode: true
  returns:
    - {name: keyfile, description: The file's path. The parameters are returned too.}

name: ansible.builtin.known_hosts
kind: module
summary: Add or remove a host's keys in a known_hosts file
description: >-
  A new key replaces the host's old one of the same type, unless that is on a line which covers the host only by a
  pattern. Other lines stay byte for byte. The target needs no ssh-keygen.
example: |
  - ansible.builtin.known_hosts:
      name: git.example.com
      key: "{{ lookup('file', 'git.example.com.keys') }}"
capabilities: [read, write]
options:
  - {name: name, aliases: [host], required: true, description: "The one host, written as [host]:port if the port is not 22."}
  - {name: key, description: "Lines of known_hosts, as ssh-keyscan prints them. Without it, absent removes all of the host's keys."}
  - {name: path, type: path, default: ~/.ssh/known_hosts, description: The file. It is created if need be.}
  - {name: hash_host, type: bool, default: false, description: Write a hash in place of the host's name.}
  - {name: state, default: present, choices: [absent, present], description: Whether the file has the key.}
module:
  varies: {if: hash_host}
  edits: ["{path}"]
  keeps_service: true
  check_mode: true
  diff_mode: true

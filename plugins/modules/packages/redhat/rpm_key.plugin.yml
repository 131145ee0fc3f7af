name: ansible.builtin.rpm_key
kind: module
summary: Add or remove a key that rpm trusts
description: >-
  Needs no gpg on the target.
example: |
  - rpm_key: {key: "https://rpm.example.com/key.asc"}
capabilities: [read, write, execute, network]
options:
  - {name: key, required: true, description: "The key's URL or its path on the target. To remove one, its ID will do."}
  - {name: state, default: present, choices: [absent, present], description: Whether rpm trusts the key.}
  - {name: fingerprint, type: list, elements: str, description: "Fingerprints, of which the key must have one."}
  - {name: validate_certs, type: bool, default: true, description: Check the server's certificate.}
module:
  edits: [/var/lib/rpm]
  check_mode: true

name: ansible.builtin.apt_key
kind: module
summary: Add or remove a key that apt trusts
description: >-
  Needs apt-key and gpg, and newer releases have no apt-key: there, use deb822_repository. A key that does not match id
  is never added.
example: |
  - apt_key:
      url: https://apt.example.com/key.asc
      keyring: /etc/apt/trusted.gpg.d/example.gpg
capabilities: [read, execute, network]
options:
  - {name: id, description: "The key's ID or fingerprint. With it, a key that is present is not fetched again."}
  - {name: data, description: The key itself.}
  - {name: file, type: path, description: The key's file on the target.}
  - {name: url, description: Where to download the key.}
  - {name: keyserver, description: A keyserver to ask for id.}
  - {name: keyring, type: path, description: "The keyring to change, in place of apt's main one."}
  - {name: state, default: present, choices: [absent, present], description: Whether apt trusts the key.}
  - {name: validate_certs, type: bool, default: true, description: Check the server's certificate.}
mutually_exclusive: [[data, file, keyserver, url]]
module:
  edits: [/etc/apt, "{keyring}"]
  check_mode: true
  returns:
    - {name: id, description: "The ID that was given, or that of the key's file."}
    - {name: key_id, description: "The same in upper case, without 0x."}
    - {name: fp, description: Its last 16 digits.}
    - {name: short_id, description: Its last 8 digits.}
    - {name: before, description: The IDs that apt trusted before.}
    - {name: after, description: Those that it trusts after a change.}

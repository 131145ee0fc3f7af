name: community.crypto.openssh_keypair
kind: module
summary: Make or remove an OpenSSH key pair
description: >-
  The target needs ssh-keygen, and the private key never leaves it. A missing or wrong public key is written again from the
  private one. The attributes are for both files.
example: |
  - community.crypto.openssh_keypair:
      path: /etc/ssh/ssh_host_ed25519_key
      type: ed25519
capabilities: [read, write, execute]
options:
  - {name: path, type: path, required: true, description: The private key's file. The public key's has .pub added.}
  - {name: state, default: present, choices: [present, absent], description: Whether the pair exists.}
  - {name: type, default: rsa, choices: [rsa, dsa, ecdsa, ed25519], description: The algorithm.}
  - {name: size, type: int, description: "The bits: by default 4096 for rsa, and 256 for ecdsa. The other types have one size."}
  - {name: comment, description: The key's comment.}
  - {name: passphrase, secret: true, description: What the private key is encrypted with.}
  - {name: force, type: bool, default: false, description: The same as regenerate=always.}
  - name: regenerate
    default: partial_idempotence
    choices: [never, fail, partial_idempotence, full_idempotence, always]
    description: >-
      What becomes of a key of another type or size: never keeps it, fail fails, and the others replace it. A key that cannot
      be read fails the task, except with full_idempotence and always.
  - {name: backend, default: auto, choices: [auto, cryptography, opensshbin], description: "All mean ssh-keygen, but opensshbin refuses a passphrase."}
  - {name: private_key_format, default: auto, choices: [auto, pkcs1, pkcs8, ssh], unsupported: A new key has the format that ssh-keygen gives it.}
  - include: ../../shared/attributes.yml
module:
  edits: ["{path}"]
  keeps_service: true
  check_mode: true
  diff_mode: true
  returns:
    - {name: filename, description: The private key's file.}
    - {name: type, description: The key's algorithm.}
    - {name: size, description: Its bits.}
    - {name: fingerprint, description: Its SHA-256 fingerprint.}
    - {name: public_key, description: "The public key, without its comment."}
    - {name: comment, description: The comment.}

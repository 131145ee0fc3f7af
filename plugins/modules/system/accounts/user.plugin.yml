name: ansible.builtin.user
kind: module
summary: Make, change or remove a user
description: >-
  Works with the shadow tools, libuser and BusyBox. BusyBox cannot change a uid or move a home, and needs chage for
  the options about expiry.
example: |
  - user: {name: deploy, groups: [adm], append: true, shell: /bin/bash, generate_ssh_key: true}
capabilities: [read, write, execute]
options:
  - {name: name, aliases: [user], required: true, description: The user's name.}
  - {name: state, default: present, choices: [absent, present], description: Whether the user should exist.}
  - {name: uid, type: int, description: The user's number.}
  - {name: non_unique, type: bool, default: false, description: Allow a uid that another user has.}
  - {name: system, type: bool, default: false, description: Make a new user one of the system's.}
  - {name: uid_min, type: int, description: The lowest number for a new user.}
  - {name: uid_max, type: int, description: The highest number for a new user.}
  - {name: group, description: "The primary group, by name or number."}
  - {name: groups, type: list, elements: str, description: "The other groups. The user leaves all that are not named, unless append is set."}
  - {name: append, type: bool, default: false, description: Only add to the user's groups.}
  - {name: comment, description: The user's full name or description.}
  - {name: shell, type: path, description: The login shell.}
  - {name: seuser, description: A new user's SELinux user.}
  - {name: home, type: path, description: The home folder.}
  - {name: create_home, aliases: [createhome], type: bool, default: true, description: Make the home folder if it is missing.}
  - {name: move_home, type: bool, default: false, description: Move the old home folder when home changes.}
  - {name: skeleton, description: "The folder whose content a new home gets, in place of /etc/skel."}
  - {name: umask, description: The umask with which a new user's home is made.}
  - {name: password, secret: true, description: "The password's hash, or ! or * for none."}
  - {name: update_password, default: always, choices: [always, on_create], description: Whether password applies to a user who exists.}
  - {name: password_lock, type: bool, description: "Lock or unlock the password. Other ways to log in, such as keys, stay."}
  - {name: expires, type: float, description: "When the account ends, in seconds since 1970. A negative number means never."}
  - {name: password_expire_min, type: int, description: The fewest days between changes of the password.}
  - {name: password_expire_max, type: int, description: The most days between changes of the password.}
  - {name: password_expire_warn, type: int, description: For how many days the user is warned before the password expires.}
  - {name: password_expire_account_disable, type: int, description: How many days after its password has expired the account is disabled.}
  - {name: generate_ssh_key, type: bool, default: false, description: Make an SSH key if the user has none.}
  - {name: ssh_key_type, default: rsa, description: The key's type.}
  - {name: ssh_key_bits, type: int, description: "The key's size, if not ssh-keygen's default."}
  - {name: ssh_key_file, type: path, description: "The key's path, which may be relative to the home. The default is .ssh/id_TYPE."}
  - {name: ssh_key_comment, description: The key's comment. The default names the target.}
  - {name: ssh_key_passphrase, secret: true, description: The key's passphrase.}
  - {name: remove, type: bool, default: false, description: Remove the home folder and mail with the user.}
  - {name: force, type: bool, default: false, description: "Remove a user who is logged in, or replace an SSH key."}
  - {name: local, type: bool, default: false, description: "Look only at /etc/passwd, and change it with libuser's commands."}
  - {name: login_class, description: Only for the BSDs. It means nothing on Linux.}
  - {name: hidden, type: bool, description: Only for macOS. It means nothing on Linux.}
  - {name: authorization, description: Only for Solaris. It means nothing on Linux.}
  - {name: profile, description: Only for Solaris. It means nothing on Linux.}
  - {name: role, description: Only for Solaris. It means nothing on Linux.}
module:
  manages: user
  edits: [/etc/passwd, /etc/shadow, /etc/group]
  check_mode: true
  returns:
    - {name: uid, description: The user's number.}
    - {name: group, description: The primary group's number.}
    - {name: groups, description: "The groups that were asked for, with commas between."}
    - {name: home, description: The home folder.}
    - {name: shell, description: The login shell.}
    - {name: comment, description: The user's description.}
    - {name: ssh_key_file, description: "The key's path, with generate_ssh_key."}
    - {name: ssh_public_key, description: The key's public half.}
    - {name: ssh_fingerprint, description: What ssh-keygen -l says of the key.}

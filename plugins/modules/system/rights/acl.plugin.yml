name: ansible.posix.acl
kind: module
summary: Read or change a file's access control list
description: The target needs getfacl and setfacl.
example: |
  - ansible.posix.acl: {path: /srv/app, etype: user, entity: deploy, permissions: rwX, recursive: true, state: present}
capabilities: [execute]
options:
  - {name: path, type: path, aliases: [name], required: true, description: The file or folder.}
  - {name: state, default: query, choices: [absent, present, query], description: Whether the list has the entry. query only reads it.}
  - {name: etype, choices: [group, mask, other, user], description: The kind of entry.}
  - {name: entity, default: "", description: The user or group that it is for.}
  - {name: permissions, description: "The letters r, w and x, or X for x only on folders and programs."}
  - {name: entry, description: "The three in one, with colons between."}
  - {name: default, type: bool, default: false, description: Work on the list that a folder gives to new files.}
  - {name: recursive, type: bool, aliases: [recurse], default: false, description: Change all that is under the path too.}
  - {name: follow, type: bool, default: true, description: Follow a link at the path.}
  - {name: recalculate_mask, default: default, choices: [default, mask, no_mask], description: "Whether the mask is worked out anew: unless the entry is the mask, always or never."}
  - {name: use_nfsv4_acls, type: bool, default: false, unsupported: only POSIX lists are built}
module:
  edits: ["{path}"]
  keeps_service: true
  check_mode: true
  returns:
    - {name: acl, description: The entries afterwards.}

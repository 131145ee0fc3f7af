name: ansible.builtin.dpkg_selections
kind: module
summary: Hold a package, or set another selection
description: >-
  Installs and removes nothing. The package must be known to dpkg.
example: |
  - dpkg_selections: {name: postgresql, selection: hold}
capabilities: [execute]
options:
  - {name: name, required: true, description: The package.}
  - {name: selection, required: true, choices: [install, hold, deinstall, purge], description: What dpkg is to do with it.}
module:
  edits: [/var/lib/dpkg]
  check_mode: true
  diff_mode: true
  returns:
    - {name: before, description: The old selection.}
    - {name: after, description: The new one.}

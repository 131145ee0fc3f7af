name: community.general.apk
kind: module
summary: Install, upgrade and remove packages with apk
description: >-
  A package counts as present if it is installed and in the world file.
example: |
  - community.general.apk: {name: nginx, update_cache: true}
capabilities: [read, execute]
options:
  - {name: name, type: list, elements: str, description: Packages.}
  - name: state
    default: present
    choices: [absent, installed, latest, present, removed]
    description: What the packages are to be.
  - name: update_cache
    type: bool
    default: false
    description: Fetch the indexes first. Alone, it always counts as a change.
  - {name: upgrade, type: bool, default: false, description: Upgrade every package.}
  - name: available
    type: bool
    default: false
    description: With upgrade, replace packages whose version the repositories no longer have.
  - {name: repository, type: list, elements: str, description: Repositories to use in place of the system's.}
  - {name: no_cache, type: bool, default: false, description: Keep nothing in apk's cache.}
  - {name: world, default: /etc/apk/world, description: The file that lists the packages that were asked for.}
required_one_of: [[name, update_cache, upgrade]]
mutually_exclusive: [[name, upgrade]]
module:
  manages: package
  edits: [/lib/apk, /etc/apk]
  check_mode: true
  returns:
    - {name: packages, description: The packages that changed.}

name: community.general.pacman
kind: module
summary: Install, upgrade and remove packages with pacman
description: >-
  A file's package and version are read from its name, which must be the one that makepkg gave it.
example: |
  - community.general.pacman: {name: nginx, state: latest}
capabilities: [execute]
options:
  - name: name
    type: list
    elements: str
    aliases: [package, pkg]
    description: Packages, groups, or paths or URLs of files.
  - name: state
    default: present
    choices: [absent, installed, latest, present, removed]
    description: What the packages are to be.
  - {name: update_cache, type: bool, description: Fetch the lists of packages first. Newer lists count as a change.}
  - {name: upgrade, type: bool, description: Upgrade every package.}
  - name: force
    type: bool
    default: false
    description: Remove packages that others need, and fetch lists that look current.
  - {name: remove_nosave, type: bool, default: false, description: Keep no copy of a removed package's changed settings.}
  - {name: reason, choices: [dependency, explicit], description: Why pacman is to think that the packages are installed.}
  - name: reason_for
    default: new
    choices: [all, new]
    description: Whether reason is also for packages that were there already.
  - {name: executable, default: pacman, description: "pacman, or a program with the same options."}
  - {name: extra_args, description: More arguments for installing or removing.}
  - {name: update_cache_extra_args, description: More arguments for update_cache.}
  - {name: upgrade_extra_args, description: More arguments for upgrade.}
required_one_of: [[name, update_cache, upgrade]]
mutually_exclusive: [[name, upgrade]]
module:
  manages: package
  edits: [/var/lib/pacman]
  check_mode: true
  diff_mode: true
  returns:
    - {name: packages, description: The packages that changed.}
    - {name: cache_updated, description: Whether newer lists were fetched.}

name: ansible.builtin.apt_repository
kind: module
summary: Add or remove a line of apt's sources
description: >-
  Looks at sources.list and the .list files beside it. If the lists cannot be fetched after a change, the change is
  undone. A PPA's key is put in /etc/apt/trusted.gpg.d.
example: |
  - apt_repository:
      repo: deb https://apt.example.com/debian stable main
      filename: example
capabilities: [read, write, execute, network]
options:
  - {name: repo, required: true, description: "A line such as \"deb URL SUITE COMPONENT\", or ppa:OWNER/NAME."}
  - {name: state, default: present, choices: [absent, present], description: Whether apt uses the source.}
  - {name: filename, description: "The file for a new source, without .list. The default is made from the URL."}
  - {name: mode, type: raw, description: That file's permissions.}
  - {name: codename, description: "The release that a PPA is for, if not the target's own."}
  - name: update_cache
    type: bool
    default: true
    aliases: [update-cache]
    description: Fetch the lists of packages after a change.
  - include: update.yml
  - name: validate_certs
    type: bool
    default: true
    description: Check the servers' certificates when a PPA's key is fetched.
  - name: install_python_apt
    type: bool
    default: true
    description: Either value works, since nothing beyond apt is needed.
module:
  edits: [/etc/apt, /var/lib/apt]
  check_mode: true
  diff_mode: true
  returns:
    - {name: repo, description: The source that was given.}
    - {name: sources_added, description: The files that were created.}
    - {name: sources_removed, description: The files that were deleted because nothing was left in them.}

name: ansible.builtin.subversion
kind: module
summary: Keep a Subversion working copy at a revision
description: >-
  Checks out, updates or exports with the target's svn. A password needs svn 1.10 or later, which reads it from standard
  input.
example: |
  - ansible.builtin.subversion:
      repo: https://example.org/svn/app/trunk
      dest: /srv/app
capabilities: [read, execute]
options:
  - name: repo
    required: true
    aliases: [name, repository]
    description: The repository's URL.
  - name: dest
    type: path
    description: The working copy's folder.
  - name: revision
    default: HEAD
    aliases: [rev, version]
    description: The revision.
  - name: force
    type: bool
    default: false
    description: Discard local changes, or export over a folder that is there.
  - name: in_place
    type: bool
    default: false
    description: Check out over a folder that is not a working copy.
  - name: checkout
    type: bool
    default: true
    description: Check out if dest is missing.
  - name: update
    type: bool
    default: true
    description: Update a working copy that is there.
  - name: switch
    type: bool
    default: true
    description: Switch the working copy to repo, if it has another URL.
  - name: export
    type: bool
    default: false
    description: Export the files in place of a working copy.
  - name: username
    description: The user for the server.
  - name: password
    secret: true
    description: That user's password.
  - name: validate_certs
    type: bool
    default: false
    description: Refuse a certificate from an unknown authority.
  - name: executable
    type: path
    description: The svn program.
module:
  edits: ["{dest}"]
  check_mode: true
  returns:
    - name: before
      description: The revision and URL that the working copy had, as lines of svn info.
    - name: after
      description: Those that it has now.

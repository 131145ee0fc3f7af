name: ansible.builtin.file
kind: module
summary: Create, remove or adjust a file, folder or link
description: >-
  Makes a path be what state says, with the attributes and times that are given. It never changes a file's content.
example: |
  - ansible.builtin.file: {path: /srv/app/log, state: directory, owner: app, mode: "0750"}
  - ansible.builtin.file: {src: /srv/app/releases/7, dest: /srv/app/current, state: link}
capabilities: [read, write]
options:
  - name: path
    type: path
    required: true
    aliases: [dest, name]
    description: The path to manage.
  - name: state
    choices: [absent, directory, file, hard, link, touch]
    description: >-
      absent removes a whole tree; directory makes missing parents too; file adjusts a file that must exist; touch
      creates one. The default is what the path is now.
  - name: src
    type: path
    description: What a link points to. A symbolic link's relative target starts at the link.
  - name: recurse
    type: bool
    default: false
    description: Give everything under a folder the attributes too.
  - name: force
    type: bool
    default: false
    description: Link to a source that is missing, or in the place of a file or an empty folder.
  - name: follow
    type: bool
    default: true
    description: Give the attributes to what a link points to, and not to the link.
  - name: modification_time
    description: now, preserve or a time in the target's zone. The default is now for touch, and otherwise preserve.
  - name: modification_time_format
    default: "%Y%m%d%H%M.%S"
    description: How modification_time is written, in strptime's directives.
  - name: access_time
    description: As modification_time, for the time of the last access.
  - name: access_time_format
    default: "%Y%m%d%H%M.%S"
    description: How access_time is written.
  - include: ../shared/attributes.yml
module:
  edits: ["{path}"]
  keeps_service: true
  check_mode: true
  diff_mode: true
  returns:
    - name: path
      description: The path, for absent, directory and file.
    - name: dest
      description: The path, for touch, link and hard.
    - name: state
      description: What is at the path now. Its owner, group, uid, gid, mode and size come with it.

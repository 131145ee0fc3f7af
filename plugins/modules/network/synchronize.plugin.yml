name: ansible.posix.synchronize
kind: module
summary: Copy a tree with rsync
description: >-
  Runs rsync 3 or later on the controller and on the target, and joins the two over the task's own connection, with its
  become user. With delegate_to, the delegate takes the controller's place, and needs no login of its own on the target.
example: |
  - ansible.posix.synchronize:
      src: site/
      dest: /var/www/site
      delete: true
      rsync_opts: [--exclude=.git]
capabilities: [execute, controller, rsync]
options:
  - name: src
    required: true
    controller: {folder: files, if: mode, is: push}
    description: What to copy. With a final slash, only a folder's content is copied.
  - name: dest
    required: true
    controller: {write: true, folder: files, if: mode, is: pull}
    description: Where to copy it.
  - name: mode
    default: push
    choices: [push, pull]
    description: Whether to copy to the target or from it.
  - name: archive
    type: bool
    default: true
    description: Turn on recursive, links, perms, times, owner and group, and copy devices.
  - name: recursive
    type: bool
    description: Descend into folders.
  - name: links
    type: bool
    description: Copy links as links.
  - name: perms
    type: bool
    description: Keep permissions.
  - name: times
    type: bool
    description: Keep modification times.
  - name: owner
    type: bool
    description: Keep owners.
  - name: group
    type: bool
    description: Keep groups.
  - name: copy_links
    type: bool
    default: false
    description: Copy what links point to.
  - name: dirs
    type: bool
    default: false
    description: Copy folders without their content.
  - name: checksum
    type: bool
    default: false
    description: Compare by content, and not by size and time.
  - name: compress
    type: bool
    default: true
    description: Compress on the way.
  - name: delete
    type: bool
    default: false
    description: Afterwards, remove from dest what src does not have.
  - name: existing_only
    type: bool
    default: false
    description: Create no new files.
  - name: partial
    type: bool
    default: false
    description: Keep what has arrived of a file if the transfer breaks off.
  - name: delay_updates
    type: bool
    default: true
    description: Put all files in place at the end.
  - name: link_dest
    type: list
    elements: path
    description: Folders on the target whose unchanged files are hard-linked in place of a copy.
  - name: rsync_opts
    type: list
    elements: str
    default: []
    description: More flags for rsync. --rsh and -e are refused.
  - name: rsync_path
    description: The shell command that starts rsync on the target.
  - name: rsync_timeout
    type: int
    default: 0
    description: The seconds of silence after which rsync gives up.
  - name: use_ssh_args
    type: bool
    default: false
    description: Changes nothing, since the connection always has the inventory's SSH settings.
  - name: ssh_connection_multiplexing
    type: bool
    default: false
    description: Changes nothing, since the connection is always shared.
  - name: private_key
    unsupported: The transfer uses the task's own connection, so set ansible_ssh_private_key_file.
    description: The key for SSH.
  - name: dest_port
    type: int
    unsupported: The transfer uses the task's own connection, so set ansible_port.
    description: The port for SSH.
  - name: set_remote_user
    type: bool
    default: true
    unsupported: The transfer uses the task's own connection, so set ansible_user.
    description: Log in as the inventory's user.
  - name: verify_host
    type: bool
    default: false
    unsupported: The transfer uses the task's own connection, so set host_key_checking.
    description: Check the target's host key.
module:
  edits: ["{dest}"]
  keeps_service: true
  facts: [rsync_path]
  check_mode: true
  diff_mode: true
  returns:
    - name: msg
      description: rsync's list of changes. stdout_lines has it as lines.
    - name: cmd
      description: The command, without its transport.
    - name: rc
      description: rsync's exit code.

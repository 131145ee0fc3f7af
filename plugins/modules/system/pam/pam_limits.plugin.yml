name: community.general.pam_limits
kind: module
summary: Set a resource limit in limits.conf
example: |
  - community.general.pam_limits:
      domain: postgres
      limit_type: "-"
      limit_item: nofile
      value: "65536"
capabilities: [read, write]
options:
  - {name: domain, required: true, description: "Whom the limit is for: a user, @group, * or a range of ids."}
  - {name: limit_type, required: true, choices: [hard, soft, "-"], description: Which limit it is. A dash means both.}
  - name: limit_item
    required: true
    choices: [core, data, fsize, memlock, nofile, rss, stack, cpu, nproc, as, maxlogins, maxsyslogins, priority, locks, sigpending, msgqueue, nice, rtprio, chroot]
    description: The resource.
  - {name: value, required: true, description: "A whole number, or unlimited, infinity or -1. For nice and priority, from -20 to 19."}
  - {name: use_max, type: bool, default: false, description: Keep a higher value that the file has.}
  - {name: use_min, type: bool, default: false, description: Keep a lower value that the file has.}
  - {name: comment, default: "", description: "A comment for a line that is written. Without it, as in Ansible, the line gets the first that follows a setting."}
  - {name: dest, default: /etc/security/limits.conf, description: "The file. It is created if it is missing, but its folder is not."}
  - {name: backup, type: bool, default: false, description: "Keep the old file beside the new one, with the time in its name."}
module:
  edits: ["{dest}"]
  keeps_service: true
  check_mode: true
  diff_mode: true
  returns:
    - {name: msg, description: The limit's line.}
    - {name: backup_file, description: "The old file's copy, if one was made."}

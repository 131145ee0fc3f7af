name: ansible.posix.mount
kind: module
summary: Mount or unmount a file system, and record it in fstab
description: Other lines of fstab stay byte for byte. A mount that fails leaves neither its line nor its new folders.
example: |
  - ansible.posix.mount:
      path: /srv/data
      src: LABEL=data
      fstype: ext4
      opts: noatime
      state: mounted
capabilities: [read, write, execute]
options:
  - {name: path, type: path, aliases: [name], required: true, description: "The mount point, or none for swap."}
  - {name: src, type: path, description: "What is mounted: a device, a share or a folder."}
  - {name: fstype, description: The type of the file system.}
  - {name: opts, description: "The mount options, with commas between. Without it they are defaults."}
  - name: state
    required: true
    choices: [absent, absent_from_fstab, mounted, present, unmounted, remounted, ephemeral]
    description: >-
      present and absent_from_fstab only edit fstab. ephemeral, remounted and unmounted leave it alone, and the first
      two always report a change. mounted records and mounts. absent unmounts what fstab has, and removes its line and folder.
  - {name: boot, type: bool, default: true, description: Mount it at boot. Otherwise noauto joins the options.}
  - {name: dump, default: "0", description: The fifth field of its line.}
  - {name: passno, default: "0", description: "The sixth field, which orders the checks at boot."}
  - {name: fstab, description: A file to use in place of /etc/fstab.}
  - {name: backup, type: bool, default: false, description: "Keep the old fstab beside the new one, with the time in its name."}
  - {name: opts_no_log, type: bool, default: false, unsupported: set no_log on the task to keep the options out of the output}
required_if:
  - {option: state, value: mounted, requires: [src, fstype]}
  - {option: state, value: present, requires: [src, fstype]}
  - {option: state, value: ephemeral, requires: [src, fstype]}
module:
  edits: [/etc/fstab, "{fstab}", "{path}"]
  check_mode: true
  returns:
    - {name: backup_file, description: "The old fstab's copy, if one was made. The fields of the line are returned too."}

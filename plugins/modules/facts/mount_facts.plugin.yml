name: ansible.builtin.mount_facts
kind: module
summary: Gather facts about file systems that are mounted or listed in fstab
example: |
  - ansible.builtin.mount_facts: {fstypes: [nfs, nfs4]}
  - debug: {var: ansible_facts.mount_points}
capabilities: [read, execute]
options:
  - {name: devices, type: list, elements: str, description: "Shell patterns, one of which the device must match."}
  - {name: fstypes, type: list, elements: str, description: "Shell patterns, one of which the type must match."}
  - name: sources
    type: list
    elements: str
    description: >-
      Files in the form of fstab, or the value of mount_binary. dynamic stands for /etc/mtab and /proc/mounts, static
      for /etc/fstab, and all, the default, for the three.
  - {name: mount_binary, type: raw, default: mount, description: The program that lists mounts if the dynamic files do not.}
  - {name: timeout, type: float, description: How many seconds each file system has to tell its size.}
  - {name: on_timeout, default: error, choices: [error, warn, ignore], description: What to do about one that takes longer.}
  - {name: include_aggregate_mounts, type: bool, description: "Also list every entry, even several for one mount point."}
module:
  only_looks: true
  check_mode: true
  returns:
    - {name: ansible_facts, description: "mount_points has the first entry for each path, and aggregate_mounts all of them if asked."}

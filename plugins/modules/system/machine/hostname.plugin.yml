name: ansible.builtin.hostname
kind: module
summary: Set the target's host name
description: It leaves /etc/hosts alone.
example: |
  - hostname: {name: "{{ inventory_hostname }}"}
capabilities: [read, write, execute]
options:
  - {name: name, required: true, description: The new name.}
  - name: use
    choices: [alpine, debian, freebsd, generic, macos, macosx, darwin, openbsd, openrc, redhat, sles, solaris, systemd]
    description: >-
      Where the name is kept: by hostnamectl (systemd, debian), in /etc/hostname (alpine), or only in the file for the
      next boot (redhat, sles, openrc). The others are not supported. The default is systemd where that runs, openrc on
      Gentoo, and otherwise alpine.
module:
  edits: [/etc/hostname]
  check_mode: true
  diff_mode: true
  returns:
    - {name: ansible_facts, description: "hostname, nodename, fqdn and domain, as they are now."}

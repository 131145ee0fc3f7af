name: ansible.builtin.reboot
kind: module
summary: Reboot the target, and wait until it is back
description: It is refused on a local connection.
example: |
  - reboot: {reboot_timeout: 900, test_command: systemctl is-active postgresql}
capabilities: [read, execute]
options:
  - {name: reboot_timeout, aliases: [reboot_timeout_sec], type: float, default: 600, description: "Seconds to wait for the new boot, and then again for test_command."}
  - {name: connect_timeout, aliases: [connect_timeout_sec], type: float, description: Seconds that one try to connect may take.}
  - {name: pre_reboot_delay, aliases: [pre_reboot_delay_sec], type: float, default: 0, description: "Seconds that shutdown waits, rounded down to minutes."}
  - {name: post_reboot_delay, aliases: [post_reboot_delay_sec], type: float, default: 0, description: Seconds to wait before the first try to connect.}
  - {name: msg, default: Reboot initiated by Ansible, description: What shutdown tells the users.}
  - {name: reboot_command, description: "A shell command line in place of shutdown, to which pre_reboot_delay and msg do not apply."}
  - name: search_paths
    type: list
    elements: str
    default: [/sbin, /bin, /usr/sbin, /usr/bin, /usr/local/sbin]
    description: The only folders in which the command is looked for.
  - {name: boot_time_command, default: cat /proc/sys/kernel/random/boot_id, description: A shell command line whose output changes with each boot and only then.}
  - {name: test_command, default: whoami, description: A shell command line that succeeds once the target is ready.}
module:
  final_arguments: ["*"]
  check_mode: true
  no_async: true
  reboots: true
  returns:
    - {name: rebooted, description: Whether the command to reboot was given.}
    - {name: elapsed, description: The seconds from then until the target was back.}

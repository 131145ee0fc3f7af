name: community.general.timezone
kind: module
summary: Set the time zone
description: >-
  It asks systemd if that answers. Otherwise it links /etc/localtime, and updates /etc/timezone or
  /etc/sysconfig/clock if the target has one. Programs that are running, such as cron, keep the old zone.
example: |
  - community.general.timezone: {name: Europe/Oslo}
capabilities: [read, write, execute]
options:
  - {name: name, description: "The zone, as /usr/share/zoneinfo names it."}
  - {name: hwclock, aliases: [rtc], choices: [local, UTC], description: Which time the hardware clock keeps.}
required_one_of: [[hwclock, name]]
module:
  edits: [/etc/localtime, /etc/timezone, /etc/adjtime]
  check_mode: true
  diff_mode: true
  returns:
    - {name: diff, description: The settings before and after.}

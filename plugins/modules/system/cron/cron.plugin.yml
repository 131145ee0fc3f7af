name: ansible.builtin.cron
kind: module
summary: Manage a job or a variable in a crontab
description: 'A job is known by the comment "#Ansible: NAME" above it. cron takes % in a job for a line break, so write \%.'
example: |
  - cron: {name: nightly backup, minute: "30", hour: "2", job: /usr/local/bin/backup}
capabilities: [read, write, execute]
options:
  - {name: name, required: true, description: "The job's name, or with env the variable's."}
  - {name: job, aliases: [value], description: "The command, or with env the variable's value."}
  - {name: state, default: present, choices: [absent, present], description: Whether the job or variable should be there.}
  - {name: user, description: "Whose crontab it is, or with cron_file who runs the job. The default is the acting user."}
  - {name: cron_file, type: path, description: "A file to use in place of a user's crontab, relative to /etc/cron.d. It is removed when it becomes empty."}
  - {name: minute, default: "*", description: The minutes at which the job runs.}
  - {name: hour, default: "*", description: The hours.}
  - {name: day, aliases: [dom], default: "*", description: The days of the month.}
  - {name: month, default: "*", description: The months.}
  - {name: weekday, aliases: [dow], default: "*", description: The days of the week.}
  - {name: special_time, choices: [annually, daily, hourly, monthly, reboot, weekly, yearly], description: A word in place of the five times.}
  - {name: disabled, type: bool, default: false, description: Write the job as a comment.}
  - {name: env, type: bool, default: false, description: Manage a variable rather than a job.}
  - {name: insertafter, description: The variable that a new one goes after. Otherwise it goes first.}
  - {name: insertbefore, description: The variable that a new one goes before.}
  - {name: backup, type: bool, default: false, description: Keep the old crontab in a temporary file.}
mutually_exclusive: [[insertafter, insertbefore]]
module:
  overlay: true
  edits: [/var/spool/cron, "/etc/cron.d/{cron_file}", "{cron_file}"]
  check_mode: true
  diff_mode: true
  returns:
    - {name: jobs, description: The names of the crontab's jobs.}
    - {name: envs, description: The names of its variables.}
    - {name: backup_file, description: "The old crontab's copy, if one was made."}

name: ansible.builtin.debconf
kind: module
summary: Answer a package's questions, or list the answers
description: >-
  Changes debconf's database, and does not reconfigure the package. Results never hold a password, but set no_log to
  keep it out of the task's arguments too.
example: |
  - debconf: {name: tzdata, question: tzdata/Areas, vtype: select, value: Europe}
capabilities: [execute]
options:
  - {name: name, required: true, aliases: [pkg], description: The package.}
  - {name: question, aliases: [selection, setting], description: "The question. Without it, the answers are only listed."}
  - name: vtype
    choices: [boolean, error, multiselect, note, password, seen, select, string, text, title]
    description: The question's type.
  - {name: value, type: raw, aliases: [answer], description: The answer. For multiselect it may be a list.}
  - {name: unseen, type: bool, default: false, description: Leave the question marked as not yet asked.}
required_together: [[question, vtype, value]]
module:
  edits: [/var/lib/dpkg]
  check_mode: true
  diff_mode: true
  returns:
    - {name: current, description: "The new answer, or all answers if nothing changed."}
    - {name: previous, description: All answers before a change.}

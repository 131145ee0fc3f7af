name: community.general.ini_file
kind: module
summary: Set or remove an option or a section of an INI file
description: >-
  Other lines stay byte for byte, except that a last line without an end gets one. New lines end as the file's first does.
example: |
  - community.general.ini_file:
      path: /etc/app.ini
      section: database
      option: port
      value: "5432"
capabilities: [read, write]
options:
  - {name: path, type: path, aliases: [dest], required: true, description: The file to edit.}
  - {name: section, description: The section. Without it the option goes before the first one.}
  - {name: option, description: The option. Without it the task is about the whole section.}
  - {name: value, description: The option's value.}
  - {name: values, type: list, elements: str, description: "Several values, each on a line of its own."}
  - {name: state, default: present, choices: [absent, present], description: Whether the option or section is there.}
  - name: exclusive
    type: bool
    default: true
    description: Replace or remove all of the option's lines. Otherwise only those with the given values are added or removed.
  - name: section_has_values
    type: list
    elements: dict
    description: Of several sections with one name, use the first that has all these options. A new section is given them.
    options:
      - {name: option, required: true, description: An option that the section must have.}
      - {name: value, description: The value that it must have.}
      - {name: values, type: list, elements: str, description: Values of which it must have one.}
    mutually_exclusive: [[value, values]]
  - {name: no_extra_spaces, type: bool, default: false, description: Write no spaces around the equals sign.}
  - {name: ignore_spaces, type: bool, default: false, description: Leave a line alone that differs only in its spaces.}
  - {name: allow_no_value, type: bool, default: false, description: Allow an option that is only a name.}
  - {name: modify_inactive_option, type: bool, default: true, description: Treat a commented-out line as one of the option's.}
  - {name: create, type: bool, default: true, description: Create a missing file and its folders. Otherwise the task fails.}
  - {name: follow, type: bool, default: false, description: Edit the file that a link leads to. Otherwise the link is replaced.}
  - {name: backup, type: bool, default: false, description: "Keep the old file beside the new one, with the time in its name."}
  - include: ../../shared/attributes.yml
mutually_exclusive: [[value, values]]
module:
  edits: ["{path}"]
  keeps_service: true
  check_mode: true
  diff_mode: true
  returns:
    - {name: msg, description: "What was done, such as option added, or OK."}
    - {name: backup_file, description: "The old file's copy, if one was made."}

name: community.general.pamd
kind: module
summary: Change, add or remove a rule of a PAM service
description: >-
  It works on every rule that has the given type, control and module_path. When the file changes, all its rules get one
  layout, and its second line becomes a comment with the time. A rule that is continued with a backslash is left alone.
example: |
  - community.general.pamd:
      name: common-password
      type: password
      control: requisite
      module_path: pam_pwquality.so
      module_arguments: retry=3
      state: args_present
capabilities: [read, write]
options:
  - {name: name, required: true, description: "The service, which is its file's name."}
  - {name: path, type: path, default: /etc/pam.d, description: The folder of that file.}
  - {name: type, required: true, choices: [account, -account, auth, -auth, password, -password, session, -session], description: The rule's type.}
  - {name: control, required: true, description: "The rule's control, such as required or [success=1 default=ignore]."}
  - {name: module_path, required: true, description: The rule's module.}
  - {name: new_type, choices: [account, -account, auth, -auth, password, -password, session, -session], description: The type of the changed or new rule.}
  - {name: new_control, description: The control of the changed or new rule.}
  - {name: new_module_path, description: The module of the changed or new rule.}
  - {name: module_arguments, type: list, elements: str, description: "The arguments to set, add or remove."}
  - name: state
    default: updated
    choices: [absent, before, after, args_absent, args_present, updated]
    description: Remove the rule, put a new one before or after it, remove or add some of its arguments, or change it.
  - {name: backup, type: bool, default: false, description: "Keep the old file beside the new one, with the time in its name."}
required_if:
  - {option: state, value: args_present, requires: [module_arguments]}
  - {option: state, value: args_absent, requires: [module_arguments]}
  - {option: state, value: before, requires: [new_control, new_type, new_module_path]}
  - {option: state, value: after, requires: [new_control, new_type, new_module_path]}
module:
  varies: {}
  edits: ["{path}", "{name}"]
  check_mode: true
  returns:
    - {name: change_count, description: How many rules changed.}
    - {name: backupdest, description: "The old file's copy, or an empty string."}

name: community.general.apache2_module
kind: module
summary: Enable or disable a module of Apache, with a2enmod and a2dismod
description: The server is not restarted.
example: |
  - community.general.apache2_module:
      name: rewrite
capabilities: [read, execute]
options:
  - {name: name, required: true, description: The name that a2enmod knows.}
  - {name: identifier, description: "The name that apache2ctl -M lists, if that is not the usual one."}
  - {name: state, default: present, choices: [absent, present], description: Whether the module is enabled.}
  - {name: force, type: bool, default: false, description: Disable even a module that Debian holds to be essential.}
  - {name: ignore_configcheck, type: bool, default: false, description: "Go on although the configuration is not valid, as between two MPMs."}
  - {name: warn_mpm_absent, type: bool, default: true, description: Warn if a task on an MPM finds or leaves none loaded.}
module:
  edits: [/etc/apache2]
  keeps_service: true
  check_mode: true
  returns:
    - {name: result, description: "The outcome, in words."}

name: community.general.npm
kind: module
summary: Install, update or remove Node.js packages
example: |
  - community.general.npm:
      name: pm2
      global: true
capabilities: [read, write, execute]
options:
  - {name: name, description: "The package. Without it, all that the project's package.json lists."}
  - {name: version, description: The version. A range or a tag is installed again in every run.}
  - {name: path, type: path, description: "The project's folder, which is created if it is missing."}
  - {name: global, type: bool, default: false, description: "Work on the machine's packages, and not on a project's."}
  - {name: state, default: present, choices: [present, absent, latest], description: "Whether it is installed, and whether it is updated."}
  - {name: ci, type: bool, default: false, description: Install just what the lock file lists. That is always a change.}
  - {name: executable, type: path, description: "The program to run in place of npm, with any arguments."}
  - {name: registry, description: The registry's URL.}
  - {name: production, type: bool, default: false, description: Leave out devDependencies.}
  - {name: ignore_scripts, type: bool, default: false, description: Pass --ignore-scripts.}
  - {name: unsafe_perm, type: bool, default: false, description: Pass --unsafe-perm.}
  - {name: no_optional, type: bool, default: false, description: Pass --no-optional.}
  - {name: no_bin_links, type: bool, default: false, description: Pass --no-bin-links.}
  - {name: force, type: bool, default: false, description: Pass --force.}
required_if:
  - {option: state, value: absent, requires: [name]}
module:
  edits: ["{path}", /usr/local/lib]
  check_mode: true

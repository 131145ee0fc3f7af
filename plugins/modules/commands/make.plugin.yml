name: community.general.make
kind: module
summary: Run make, unless its targets are up to date
example: |
  - community.general.make:
      chdir: /usr/src/app
      target: install
      params: {PREFIX: /opt/app}
capabilities: [read, execute]
options:
  - {name: chdir, type: path, required: true, description: The folder to run it in.}
  - {name: target, description: The target. Without one it is the makefile's first.}
  - {name: targets, type: list, elements: str, description: Several targets.}
  - {name: params, type: dict, description: "Variables for make. A key whose value is null is passed alone, so it may be an option."}
  - {name: file, type: path, description: The makefile.}
  - {name: jobs, type: int, description: How many commands may run at once.}
  - {name: make, type: path, description: "The program. Without it gmake is used, or else make."}
mutually_exclusive: [[target, targets]]
module:
  check_mode: true
  returns:
    - {name: command, description: The command line. Its output and the parameters are returned too.}

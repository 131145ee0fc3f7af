name: ansible.builtin.pip
kind: module
summary: Install and remove Python's packages
description: >-
  Runs the pip of virtualenv, or executable, or that of ansible_python_interpreter or python3. Check mode predicts a
  change whenever it has requirements, extra_args, latest or forcereinstall.
example: |
  - pip:
      name: ["django>=5,<6", gunicorn]
      virtualenv: /srv/app/venv
      virtualenv_command: python3 -m venv
capabilities: [read, execute]
options:
  - {name: name, type: list, elements: str, description: "Packages, with or without versions, or their URLs."}
  - {name: version, description: The version of the one package.}
  - {name: requirements, description: A requirements file on the target.}
  - name: state
    default: present
    choices: [absent, forcereinstall, latest, present]
    description: What the packages are to be.
  - {name: virtualenv, type: path, description: "A virtual environment, which is created if it is missing."}
  - {name: virtualenv_command, type: path, default: virtualenv, description: The command that creates it.}
  - {name: virtualenv_python, description: The Python that it gets. Not with venv.}
  - {name: virtualenv_site_packages, type: bool, default: false, description: Let a new one see the system's packages.}
  - {name: executable, type: path, description: The pip to run.}
  - {name: extra_args, description: More arguments for pip.}
  - {name: editable, type: bool, default: false, description: Install the packages as editable.}
  - {name: chdir, type: path, description: The folder to run in.}
  - {name: umask, description: "The umask for new files, as quoted octal digits."}
  - name: break_system_packages
    type: bool
    default: false
    description: Change a Python that the system's packages manage.
required_one_of: [[name, requirements]]
mutually_exclusive: [[name, requirements], [executable, virtualenv]]
module:
  manages: package
  edits: ["{virtualenv}", /usr/local/lib]
  check_mode: true
  facts: [python_interpreter]
  returns:
    - {name: cmd, description: The command that ran.}
    - {name: name, description: The packages that were given.}
    - {name: version, description: The version that was given.}
    - {name: requirements, description: The file that was given.}
    - {name: virtualenv, description: The virtual environment's path.}
    - {name: stdout, description: The output of pip.}

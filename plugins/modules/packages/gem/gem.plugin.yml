name: community.general.gem
kind: module
summary: Install, update or remove a Ruby gem
example: |
  - community.general.gem:
      name: bundler
      user_install: false
capabilities: [execute]
options:
  - {name: name, required: true, description: The gem.}
  - {name: version, description: The version to install or remove.}
  - {name: state, default: present, choices: [present, absent, latest], description: "Whether it is installed, and whether it is updated."}
  - {name: gem_source, type: path, description: A .gem file on the target to install it from.}
  - {name: repository, aliases: [source], description: The URL of another repository to look in.}
  - {name: executable, type: path, description: "The program to run in place of gem, with any arguments."}
  - {name: user_install, type: bool, default: true, description: "Install in the user's home, and not for the whole machine."}
  - {name: install_dir, type: path, description: A folder of its own to install in. It needs user_install to be false.}
  - {name: bindir, type: path, description: The folder for the gem's programs.}
  - {name: include_dependencies, type: bool, default: true, description: Install the gems that it needs too.}
  - {name: include_doc, type: bool, default: false, description: Build its documentation.}
  - {name: norc, type: bool, default: true, description: Read no gemrc file.}
  - {name: pre_release, type: bool, default: false, description: Allow a version that is not yet released.}
  - {name: env_shebang, type: bool, default: false, description: Make its programs find Ruby through /usr/bin/env.}
  - {name: build_flags, description: An argument for the build of its extensions.}
  - {name: force, type: bool, default: false, description: Skip the checks of dependencies.}
mutually_exclusive: [[gem_source, repository], [gem_source, version]]
module:
  edits: ["{install_dir}", /var/lib/gems]
  check_mode: true
  returns:
    - {name: name, description: The gem.}
    - {name: state, description: The state that was asked for.}
    - {name: version, description: "The version that was asked for, or the latest."}

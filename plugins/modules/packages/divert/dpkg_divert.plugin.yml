name: community.general.dpkg_divert
kind: module
summary: Make dpkg install a package's file under another name
example: |
  - community.general.dpkg_divert:
      path: /etc/issue
      rename: true
capabilities: [read, write, execute]
options:
  - {name: path, type: path, required: true, description: The file's usual path.}
  - {name: state, default: present, choices: [absent, present], description: Whether it is diverted.}
  - {name: divert, type: path, description: Where the package's file goes. By default that is path with .distrib added.}
  - {name: holder, description: The package whose own file stays at path. By default there is none.}
  - {name: rename, type: bool, default: false, description: "Move the file too, when the diversion is added, changed or removed."}
  - {name: force, type: bool, default: false, description: Let rename replace a file.}
module:
  edits: [/var/lib/dpkg, "{path}", "{divert}"]
  check_mode: true
  diff_mode: true
  returns:
    - {name: diversion, description: "The path, state, holder and divert afterwards."}
    - {name: commands, description: The runs of dpkg-divert that make the change.}
    - {name: messages, description: What each printed.}

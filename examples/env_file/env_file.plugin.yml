name: env_file
kind: module
summary: Set or remove one NAME=value line of a file
capabilities: [read, write]
options:
  - {name: path, type: path, required: true, description: The file. A missing one is made.}
  - {name: name, required: true, description: The variable.}
  - {name: value, description: "Its value, written as it is. Without one, the variable is removed."}
module: {check_mode: true, diff_mode: true}
example: |
  - env_file: {path: /etc/environment, name: LANG, value: C.UTF-8}

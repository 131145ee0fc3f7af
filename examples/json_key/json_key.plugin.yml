name: json_key
kind: module
summary: Set one key of a JSON file
capabilities: [read, write]
options:
  - {name: path, type: path, required: true, description: The file. It is made if it is missing.}
  - {name: key, required: true, description: A key of the outermost object.}
  - {name: value, type: raw, required: true, description: Its value.}
  - include: file_attributes
module: {check_mode: true, diff_mode: true, edits: ["{path}"]}
example: |
  - json_key: {path: /etc/docker/daemon.json, key: live-restore, value: true, mode: "0644"}

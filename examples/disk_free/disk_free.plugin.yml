name: disk_free
kind: module
summary: Fail if a file system has too little room
capabilities: [read]
options:
  - {name: path, type: path, required: true, description: Any path on the file system.}
  - {name: at_least, type: bytes, required: true, description: "The room needed, such as 2G."}
module:
  check_mode: true
  returns:
    - {name: available, description: The bytes that an ordinary user can still write.}
example: |
  - disk_free: {path: /var/lib/postgresql, at_least: 20G}

name: probe_place
kind: module
summary: Fetch a text into a file that has the built-in modules' attributes. With no text, only set those
capabilities: [read, write, network]
options:
  - {name: dest_path, type: path, required: true}
  - {name: url, required: true}
  - include: file_attributes
module: {check_mode: true}

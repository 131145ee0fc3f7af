name: ansible.builtin.getent
kind: module
summary: Look up users, groups, hosts and the like
example: |
  - getent: {database: passwd, key: deploy}
  - debug: {msg: "{{ ansible_facts.getent_passwd.deploy[4] }}"}
capabilities: [execute]
options:
  - {name: database, required: true, description: "The database, such as passwd, group or hosts."}
  - {name: key, description: The entry to look up. Without it all are returned.}
  - {name: service, description: "The one source to ask, such as files."}
  - {name: split, description: "What separates fields. The default is a colon for users and groups, and otherwise white space."}
  - {name: fail_key, type: bool, default: true, description: Fail if the key is missing. Otherwise its value is null.}
module:
  only_looks: true
  check_mode: true
  returns:
    - {name: ansible_facts, description: getent_DATABASE maps each entry's first field to its other fields.}

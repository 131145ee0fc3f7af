name: ansible.builtin.service_facts
kind: module
summary: List the services of systemd, System V and OpenRC
example: |
  - service_facts:
  - debug: {msg: "{{ ansible_facts.services['ssh.service'].state }}"}
capabilities: [read, execute]
module:
  only_looks: true
  check_mode: true
  returns:
    - {name: ansible_facts, description: "services maps each name to its name, state, status and source."}

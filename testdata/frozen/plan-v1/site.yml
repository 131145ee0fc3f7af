- hosts: all
  gather_facts: false
  tasks:
    - command: "true"
    - {name: not predicted, copy: {dest: "{{ free }}", content: x}}
    - {name: predicted, copy: {dest: "{{ held }}", content: "new\n"}, ignore_errors: true}

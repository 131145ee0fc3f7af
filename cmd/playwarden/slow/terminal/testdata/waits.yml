- hosts: all
  gather_facts: false
  tasks:
    - name: Wait 待つ for a gate
      shell: echo begun; until [ -e {{ inventory_hostname }} ]; do sleep 0.1; done; echo ended
    - name: Cause a warning
      raw: "true chdir=/"

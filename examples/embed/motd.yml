- hosts: all
  connection: local
  gather_facts: false
  tasks:
    - name: Message of the day
      ansible.builtin.copy:
        content: "Welcome to {{ inventory_hostname }}\n"
        dest: "{{ motd_path | default('motd.txt') }}"
        mode: "0644"

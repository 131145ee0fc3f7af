- name: Frozen
  hosts: all
  gather_facts: false
  tasks:
    - copy: {dest: /tmp/frozen/conf, content: "new\n", mode: "0600"}
      notify: reload
    - file: {path: /tmp/frozen/gone, state: absent}
    - file: {path: /tmp/frozen/kept, mode: "0700"}
    - copy: {dest: /tmp/frozen/made/, src: password, mode: "0644", directory_mode: "0755"}
    - name: Migrate
      command: "true"
  handlers:
    - name: reload
      debug:

- hosts: all
  gather_facts: false
  serial: 500
  tasks:
    - name: Write
      copy: {dest: "{{ dir }}/file", content: "{{ hostile }}\n"}
      when: inventory_hostname == 'web5'
    - {name: Keep quiet, debug: {msg: unspeakable}, no_log: true}
    - block:
        - name: Fail {{ hostile }}
          fail: {msg: "{{ hostile }}"}
          when: inventory_hostname in ['web900', '<img src=x>']
      rescue:
        - {name: Rescue, assert: {that: inventory_hostname == 'web900'}}
    - include_tasks: round.yml
      loop: "{{ range(rounds) | list }}"

- hosts: web
  gather_facts: false
  serial: 1
  tasks:
    - meta: noop
- name: deploy
  hosts: web
  gather_facts: false
  vars:
    log: "{{ playbook_dir }}/log"
  module_defaults:
    command: {chdir: /}
  tasks:
    - template: {src: motd.j2, dest: "{{ playbook_dir }}/motd-{{ inventory_hostname }}"}
    - name: values of each type
      set_fact:
        cacheable: true
        typed: [null, true, 1, 1.0, 100000000000000000000, 2001-02-03, 2001-02-03 04:05:06+02:00, {1: é}, "{{ colour | default('none') }}"]
        url: "ssh://me:{{ ansible_password }}@host"
    - include_vars: "{{ playbook_dir }}/vars/more.yml"
    - group_by: {key: grouped}
    - add_host: {name: added, ansible_connection: local, from: "{{ inventory_hostname }}"}
    - {command: echo once, run_once: true, register: once}
    - set_stats: {data: {visits: 1}}
    - block:
        - fail: {msg: rescued}
      rescue:
        - meta: flush_handlers
    - include_role: {name: app}
      loop: [only]
      loop_control: {loop_var: round}
    - name: kill the controller
      shell: kill -9 $PPID
      when: inventory_hostname == 'c'
    - name: report
      shell:
        cmd: cat >> {{ log }}
        stdin: >-
          {{ inventory_hostname }} {{ typed | string }} {{ url | length }} {{ greeting }} {{ group_names }} {{ hostvars.added.from }}
          {{ once.stdout }} {{ ansible_failed_result.msg }} {{ configured.stdout }} {{ risky.results | map(attribute='rc') | list }}

# Every host renders a line for every host, as for /etc/hosts or a load balancer.
- hosts: all
  gather_facts: false
  vars:
    lines: |
      {% for name in groups.all %}
      {{ hostvars[name].ansible_host }} {{ name }}
      {% endfor %}
  tasks:
    - ansible.builtin.assert:
        quiet: true
        that: lines.splitlines() | length == groups.all | length

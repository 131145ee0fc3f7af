- name: configure
  command: echo '{{ "{{" }} {{ app_port }} }}'
  register: configured
  notify: restart
- name: risky
  shell: test {{ inventory_hostname }}{{ item }} != b2 -o {{ mended | default(false) | bool }} = True && echo {{ inventory_hostname }} item {{ item }} >> {{ log }}
  loop: [1, 2, 3]
  register: risky

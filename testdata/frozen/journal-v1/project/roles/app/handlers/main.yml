- name: restart
  shell: echo {{ inventory_hostname }} restart >> {{ log }}

- hosts: all
  gather_facts: false
  become: true
  vars_files: [vault.yml]
  tasks:
    - shell: sh {{ playbook_dir }}/speak shell {{ playbook_dir }} '{{ words }}'
    - script: speak script {{ playbook_dir }} '{{ words }}'
    - raw: sh {{ playbook_dir }}/speak raw {{ playbook_dir }} '{{ words }}'

# Every host gathers every host's facts, as ceph-ansible does.
- hosts: all
  gather_facts: false
  tasks:
    - name: Gather and delegate facts
      ansible.builtin.setup:
        fact_path: "{{ fact_path | default(omit) }}"
      environment: {WHO: "{{ item }}"}
      delegate_to: "{{ item }}"
      delegate_facts: true
      loop: "{{ groups['all'] }}"
      register: gathered
    - name: Each host's facts are its own
      ansible.builtin.assert:
        quiet: true
        that:
          - gathered.results | map(attribute='ansible_facts.ansible_env.WHO') == groups['all']
          - groups['all'] | map('extract', hostvars, ['ansible_facts', 'env', 'WHO']) == groups['all']

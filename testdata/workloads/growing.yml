# Builds a dictionary with one set_fact for each of `count` items.
- hosts: all
  gather_facts: false
  tasks:
    - ansible.builtin.set_fact:
        users: "{{ users | default({}) | combine({'u' ~ item: {'id': item}}) }}"
      loop: "{{ range(count | int) | list }}"
    - ansible.builtin.assert:
        that: users | length == count | int

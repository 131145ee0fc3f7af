- hosts: all
  gather_facts: false
  tasks:
    - set_fact:
        numbers: "{{ numbers | default([]) + [item] }}"
        backwards: "{{ [item] + backwards | default([]) }}"
        text: "{{ text | default('') ~ 'number ' ~ item ~ ', ' }}"
        nested: "{{ {'last': item, 'all': (nested.all | default([])) + ['number ' ~ item]} }}"
      loop: "{{ range(60) | list }}"
      register: built
    - fail:
      when: mended is not defined
    - assert:
        that:
          - numbers == range(60) | list
          - backwards == range(59, -1, -1) | list
          - text == 'number ' ~ range(60) | join(', number ') ~ ', '
          - nested.last == 59 and nested.all | join(', ') ~ ', ' == text
          - built.results[55].ansible_facts.numbers == range(56) | list

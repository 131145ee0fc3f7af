name: natural_sort
kind: filter
summary: Sort strings so that web2 comes before web10
options:
  - {name: reverse, type: bool, default: false, description: Put the last first.}
example: |
  - debug:
      msg: "{{ groups.web | natural_sort }}"

# Builds a small website in a temporary folder on this machine, checks it, and removes it.
- name: Build a website
  hosts: localhost
  connection: local
  vars:
    pages:
      - {name: index, title: Welcome}
      - {name: about, title: About us}
  tasks:
    - name: Make a temporary folder
      ansible.builtin.tempfile: {state: directory}
      register: site

    - name: Fill the folder, and remove it whatever happens
      block:
        - name: Write the pages
          ansible.builtin.template:
            src: page.html.j2
            dest: "{{ site.path }}/{{ item.name }}.html"
            mode: "0644"
          loop: "{{ pages }}"
          loop_control: {label: "{{ item.name }}"}
          notify: List the site

        - name: Keep crawlers out
          ansible.builtin.copy: {src: robots.txt, dest: "{{ site.path }}/", mode: "0644"}

        - name: Run the handlers now
          ansible.builtin.meta: flush_handlers

        - name: Show what was built
          ansible.builtin.debug:
            msg: "{{ listing.stdout_lines | join(', ') }} on {{ ansible_facts.system }}"
      always:
        - name: Remove the folder
          ansible.builtin.file: {path: "{{ site.path }}", state: absent}

  handlers:
    - name: List the site
      ansible.builtin.command: ls {{ site.path | quote }}
      register: listing
      changed_when: false

# The usual uses of the most used plugins. A play's tags are the plugins that it stands for. The plays run in order,
# each twice. What is left out here still works, and is compiled when a run first needs it.
- hosts: all
  tags: [default] # What every run compiles: the strategy, the callback, and what they print.
  gather_facts: false
  tasks:
    - {name: Text, debug: {msg: hello}}
    - debug: {msg: {list: [1, 2.5, true, null], text: "é\n"}}
    - {debug: {var: item}, loop: [a, {b: 1}], changed_when: true, notify: told}
    - {debug: {}, when: false}
    - {debug: {}, when: item, loop: [false]}
    - {fail: {msg: ignored}, ignore_errors: true}
    - {assert: {that: true}, run_once: true}
    - {block: [fail: {}], rescue: [set_fact: {rescued: true}]}
    - meta: flush_handlers
  handlers:
    - {name: told, debug: {}}

- hosts: all
  tags: [ping]
  gather_facts: false
  tasks: [ping: ]

- hosts: all
  tags: [command]
  gather_facts: false
  tasks:
    - command: mkdir -p /srv/usual /srv/disk
    - command: mount -t tmpfs /dev/disk /srv/disk # Facts list it as one.
    - command: {cmd: touch 'made', chdir: /srv/usual, creates: /srv/usual/made}
    - {command: {argv: [ls, /srv/usual, /missing]}, ignore_errors: true, environment: {A: b}}

- hosts: all
  tags: [setup]

- hosts: all
  tags: [shell]
  gather_facts: false
  tasks:
    - shell: ls /etc | wc -l
    - shell: {cmd: exit 0, executable: /bin/bash, creates: /srv/usual/made}

- hosts: all
  tags: [file]
  gather_facts: false
  tasks:
    - file: {path: /srv/usual/a/b, state: directory, owner: root, group: root, mode: "0750"}
    - file: {path: /srv/usual/empty, state: touch, mode: "u=rw,go=r"}
    - file: {path: /srv/usual/made, mode: 0600}
    - file: {src: /srv/usual/a, dest: /srv/usual/link, state: link}
    - {file: {path: "/srv/usual/{{ item }}", state: absent}, loop: [empty, missing]}

- hosts: all
  tags: [copy]
  gather_facts: false
  tasks:
    - copy: {src: ../../../../testdata/workloads/files/app.env, dest: /srv/usual/, owner: root, group: root, mode: "0644"}
    - copy: {src: ../../../../testdata/workloads/files/app.env, dest: /srv/usual/seed, force: false}
    - copy: {content: "text\n", dest: /srv/usual/content, mode: "0600"}

- hosts: all
  tags: [template]
  gather_facts: false
  tasks:
    - template: {src: ../../../../testdata/workloads/files/app.env, dest: /srv/usual/app.conf, owner: root, group: root, mode: "0644"}
    - template: {src: ../../../../testdata/workloads/files/mime.types, dest: /srv/usual/checked, validate: "cat %s"}

- hosts: all
  tags: [stat]
  gather_facts: false
  tasks:
    - {stat: {path: "/srv/usual/{{ item }}"}, loop: [content, a, link, missing, ../../usr/bin/env]}

- hosts: all
  tags: [lineinfile]
  gather_facts: false
  tasks:
    - lineinfile: {path: /srv/usual/app.env, regexp: "^MODE=", line: MODE=live}
    - lineinfile: {path: /srv/usual/app.env, regexp: '^#?\s*Port\b', line: Port 22}
    - lineinfile: {path: /srv/usual/app.env, regexp: "^DEBUG=.*$", state: absent}
    - lineinfile: {path: /srv/usual/hosts, line: 127.0.0.1 name, create: true, mode: "0644"}

- hosts: all
  tags: [blockinfile]
  gather_facts: false
  tasks:
    - blockinfile: {path: /srv/usual/hosts, block: "a\nb\n"}
    - blockinfile: {path: /srv/usual/block, block: a, marker: "# {mark} ours", create: true, mode: "0644"}

- hosts: all
  tags: [replace]
  gather_facts: false
  tasks:
    - replace: {path: /srv/usual/app.env, regexp: '^(Port)\s+22$', replace: '\1 2222'}

- hosts: all
  tags: [find]
  gather_facts: false
  tasks:
    - find: {paths: /srv/usual, patterns: "*.conf", recurse: true}

- hosts: all
  tags: [slurp]
  gather_facts: false
  tasks:
    - slurp: {src: /srv/usual/content}

- hosts: all
  tags: [apt]
  gather_facts: false
  tasks:
    - apt: {update_cache: true, cache_valid_time: 3600}
    - apt: {name: [hello, cron], state: present, update_cache: true}
    - apt: {name: sl, state: absent, purge: true}

- hosts: all
  tags: [package]
  gather_facts: false
  tasks:
    - package: {name: [sl, bash], state: present}

- hosts: all
  tags: [package_facts]
  gather_facts: false
  tasks: [package_facts: ]

- hosts: all
  tags: [apt_repository]
  gather_facts: false
  tasks:
    - apt_repository: {repo: "deb [arch=amd64] http://127.0.0.1/debian stable main", filename: usual, update_cache: false}

- hosts: all
  tags: [group]
  gather_facts: false
  tasks:
    - group: {name: usual, system: true}

- hosts: all
  tags: [user]
  gather_facts: false
  tasks:
    - user: {name: deploy, comment: Deploy, shell: /bin/bash, groups: [usual], append: true}
    - user: {name: usual, group: usual, system: true, home: /srv/usual, create_home: false}

- hosts: all
  tags: [authorized_key]
  gather_facts: false
  tasks:
    - authorized_key: {user: deploy, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA deploy}

- hosts: all
  tags: [getent]
  gather_facts: false
  tasks:
    - getent: {database: passwd, key: deploy}

- hosts: all
  tags: [service]
  gather_facts: false
  tasks:
    - service: {name: cron, state: stopped, enabled: false}
    - service: {name: cron, state: started, enabled: true}
    - service: {name: cron, state: restarted}

- hosts: all
  tags: [systemd, systemd_service]
  gather_facts: false
  tasks:
    - systemd: {name: cron, state: stopped, enabled: false, daemon_reload: true}
    - systemd_service: {name: cron, state: started, enabled: true}
    - systemd_service: {name: cron, state: restarted}

- hosts: all
  tags: [service_facts]
  gather_facts: false
  tasks: [service_facts: ]

- hosts: all
  tags: [cron]
  gather_facts: false
  tasks:
    - cron: {name: usual, minute: "5", job: "true"}

- hosts: all
  tags: [sysctl]
  gather_facts: false
  tasks:
    - sysctl: {name: vm.swappiness, value: "10", sysctl_file: /srv/usual/sysctl.conf, reload: false}

- hosts: all
  tags: [wait_for]
  gather_facts: false
  tasks:
    - wait_for: {port: 22}

- hosts: all
  tags: [get_url]
  gather_facts: false
  tasks:
    - get_url: {url: "file:///srv/usual/content", dest: /srv/usual/fetched, mode: "0644"}

- hosts: all
  tags: [uri]
  gather_facts: false
  tasks:
    - uri: {url: "http://127.0.0.1:1/", status_code: [-1], return_content: true}

- hosts: all
  tags: [unarchive]
  gather_facts: false
  tasks:
    - command: tar -czf /srv/usual/files.tar.gz -C /srv/usual content
    - unarchive: {src: /srv/usual/files.tar.gz, dest: /srv/usual/a, remote_src: true}

- hosts: all
  tags: [collector] # No plugin has this name. It keeps Go's collector together, for the first call that needs it.
  gather_facts: false
  tasks:
    - {debug: {msg: "{{ 'x' * 1000000 }}"}, loop: "{{ range(12) | list }}"}

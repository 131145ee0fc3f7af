# Python modules from collections, on localhost. root names a folder that has key.pem, and gets results.json.
- hosts: localhost
  gather_facts: false
  vars:
    dir: "{{ root }}/work"
    key: "{{ root }}/key.pem"
    # What is random, or tells the engines or the machines apart.
    varying:
      filesize: [stderr, stderr_lines]
      python_requirements_info: [python, python_version, python_version_info, python_system_path, valid]
      openssl_privatekey: [fingerprint, diff]
      x509_certificate: [serial_number, diff]
      openssh_keypair: [fingerprint, public_key]
  tasks:
    - shell: |
        rm -rf {{ dir | quote }} && mkdir {{ dir | quote }} && cd {{ dir | quote }} || exit
        printf 'name,uid\nada,1000\n' >users.csv
        printf 'iface eth0 inet dhcp\n' >interfaces
        printf 'auth required pam_unix.so\n' >login
    - community.general.filesize: {path: "{{ dir }}/disk.img", size: 2MiB}
      register: r_filesize
    - community.general.filesystem: {dev: "{{ dir }}/disk.img", fstype: ext4}
      register: r_filesystem
    - community.general.read_csv: {path: "{{ dir }}/users.csv", key: name}
      register: r_read_csv
    - community.general.archive: {path: "{{ dir }}/users.csv", dest: "{{ dir }}/users.bz2", format: bz2}
      register: r_archive
    - community.general.decompress: {src: "{{ dir }}/users.bz2", dest: "{{ dir }}/unpacked", format: bz2}
      register: r_decompress
    - community.general.git_config: {name: user.name, value: Ada, scope: file, file: "{{ dir }}/gitconfig"}
      register: r_git_config
    - community.general.git_config_info: {scope: file, path: "{{ dir }}/gitconfig"}
      register: r_git_config_info
    - community.general.interfaces_file: {dest: "{{ dir }}/interfaces", iface: eth0, option: mtu, value: "9000"}
      register: r_interfaces_file
    - community.general.pam_limits: {dest: "{{ dir }}/limits.conf", domain: ada, limit_type: soft, limit_item: nofile, value: "4096"}
      register: r_pam_limits
    - community.general.pamd: {path: "{{ dir }}", name: login, type: auth, control: required, module_path: pam_unix.so, new_control: sufficient}
      register: r_pamd
    - community.general.crypttab: {path: "{{ dir }}/crypttab", name: vault, backing_device: /dev/none, opts: discard, state: present}
      register: r_crypttab
    - community.general.kernel_blacklist: {blacklist_file: "{{ dir }}/blacklist.conf", name: floppy}
      register: r_kernel_blacklist
    - community.general.sudoers: {sudoers_path: "{{ dir }}", name: ada, user: ada, commands: /bin/true, validation: absent}
      register: r_sudoers
    - community.general.python_requirements_info: {dependencies: [cryptography]}
      register: r_python_requirements_info
    - community.crypto.openssl_privatekey: {path: "{{ dir }}/new.pem", type: Ed25519}
      register: r_openssl_privatekey
    - community.crypto.openssl_privatekey_info: {path: "{{ key }}"}
      register: r_openssl_privatekey_info
    - community.crypto.openssl_publickey: {path: "{{ dir }}/public.pem", privatekey_path: "{{ key }}", return_content: true}
      register: r_openssl_publickey
    - community.crypto.openssl_csr: {path: "{{ dir }}/site.csr", privatekey_path: "{{ key }}", common_name: site.test, return_content: true}
      register: r_openssl_csr
    - community.crypto.openssl_csr_info: {path: "{{ dir }}/site.csr"}
      register: r_openssl_csr_info
    - community.crypto.x509_certificate:
        path: "{{ dir }}/site.crt"
        csr_path: "{{ dir }}/site.csr"
        privatekey_path: "{{ key }}"
        provider: selfsigned
        selfsigned_not_before: 20200101000000Z
        selfsigned_not_after: 20990101000000Z
      register: r_x509_certificate
    - community.crypto.openssl_signature: {path: "{{ dir }}/users.csv", privatekey_path: "{{ key }}"}
      register: r_openssl_signature
    - community.crypto.openssh_keypair: {path: "{{ dir }}/id", type: ed25519, comment: ada}
      register: r_openssh_keypair
    - ansible.posix.rhel_facts: {}
      register: r_rhel_facts
    - copy:
        dest: "{{ root }}/results.json"
        content: |
          {
          {% for name in q('varnames', '^r_') %}
          "{{ name[2:] }}": {{ lookup('vars', name) | dict2items | rejectattr('key', 'in', varying[name[2:]] | default([])) | items2dict | to_json }}{{ '' if loop.last else ',' }}
          {% endfor %}
          }

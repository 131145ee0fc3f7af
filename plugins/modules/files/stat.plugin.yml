name: ansible.builtin.stat
kind: module
summary: Describe a path
description: >-
  Tells whether a path exists and, if so, its type, owner, permissions, times and checksum. The one program that it
  runs is file, for get_mime.
example: |
  - ansible.builtin.stat: {path: /etc/app.conf}
    register: conf
  - ansible.builtin.fail: {msg: install the app first}
    when: not conf.stat.exists
capabilities: [read, execute]
options:
  - name: path
    type: path
    required: true
    aliases: [dest, name]
    description: The path to describe.
  - name: follow
    type: bool
    default: false
    description: Describe what a link points to.
  - name: get_checksum
    type: bool
    default: true
    description: Read a regular file through for its checksum.
  - name: checksum_algorithm
    aliases: [checksum, checksum_algo]
    choices: [md5, sha1, sha224, sha256, sha384, sha512]
    default: sha1
    description: The kind of checksum.
  - name: get_mime
    type: bool
    default: true
    aliases: [mime, mime_type, mime-type]
    description: Ask the program file for mimetype and charset, which are unknown without it.
  - name: get_attributes
    type: bool
    default: true
    aliases: [attr, attributes]
    description: Tell the flags that lsattr shows.
  - name: get_selinux_context
    type: bool
    default: false
    description: Tell the parts of the SELinux label.
module:
  overlay: true
  only_looks: true
  check_mode: true
  returns:
    - name: stat
      description: Has exists and, for a path that does, mode, uid, gid, pw_name, gr_name, size, mtime, isdir, isreg, islnk and more.

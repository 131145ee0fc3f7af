name: ansible.builtin.copy
kind: module
summary: Put a file, a folder or some text on the target
description: >-
  Writes only what differs, each file in one step. The mode preserve takes the source's. The one program that it runs
  is validate.
example: |
  - ansible.builtin.copy: {src: motd, dest: /etc/motd, mode: "0644"}
  - ansible.builtin.copy:
      content: "deploy ALL=(ALL) NOPASSWD: ALL\n"
      dest: /etc/sudoers.d/deploy
      validate: visudo -cf %s
capabilities: [read, write, execute, controller]
options:
  - name: src
    type: path
    controller: {folder: files, unless: remote_src}
    description: The file or folder to copy. A folder with a final slash stands for its content.
  - name: content
    type: raw
    binary: true
    description: The text to write, in place of src. A list or a mapping is written as JSON.
  - name: dest
    type: path
    required: true
    description: Where it goes. A folder is created if dest ends in a slash, or if src is one.
  - name: remote_src
    type: bool
    default: false
    description: >-
      src is on the target. A file's copy has its source's times, and one that replaces a file also has the source's
      mode and the acting user as its owner. With a folder, mode is for the top folder alone, owner and group are for
      all that it holds, and without force a folder that exists is left alone.
  - name: force
    type: bool
    default: true
    description: Replace a file that differs. If false, a file that exists is left wholly alone.
  - name: follow
    type: bool
    default: false
    description: Write to the file that a link at dest points to, and do not replace the link.
  - name: local_follow
    type: bool
    description: Copy what the links in a folder point to. The default is to do so, unless remote_src is set.
  - name: directory_mode
    type: raw
    description: The permissions of the folders that are created.
  - name: checksum
    description: The SHA-1 that the source must have.
  - name: decrypt
    type: bool
    default: true
    description: Decrypt a source that is a vault.
  - include: ../shared/writing.yml
  - include: ../shared/attributes.yml
module:
  overlay: true
  edits: ["{dest}"]
  keeps_service: true
  check_mode: true
  diff_mode: true
  no_async: true
  returns:
    - name: dest
      description: The file's path.
    - name: checksum
      description: The SHA-1 of its content.
    - name: md5sum
      description: The MD5 of a file that was written, up to 32 MiB.
    - name: backup_file
      description: The old file's copy, if one was made.
    - name: state
      description: What is at the path now. Its owner, group, uid, gid, mode and size come with it.

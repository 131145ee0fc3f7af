name: ansible.builtin.unarchive
kind: module
summary: Unpack a tar or zip file on the target
description: >-
  Unpacks the archive if dest differs from it, with the target's GNU tar or unzip. An archive that would write outside
  dest, by a member's name or through a link of its own, is refused whole. A link that is in dest already is followed.
  In check mode only a zip file is compared; anything else is skipped.
example: |
  - ansible.builtin.unarchive:
      src: app-1.4.tar.gz
      dest: /opt/app
      owner: app
      extra_opts: [--strip-components=1]
capabilities: [read, write, execute, controller]
options:
  - name: src
    type: path
    required: true
    controller: {folder: files, unless: remote_src}
    description: The archive. With remote_src it may be a URL, which get_url downloads.
  - name: dest
    type: path
    required: true
    description: The folder to unpack it in, which must exist.
  - name: remote_src
    type: bool
    default: false
    description: src is on the target.
  - name: copy
    type: bool
    description: The opposite of remote_src, for old playbooks.
  - name: creates
    type: path
    description: Skip the task if this path exists.
  - name: include
    type: list
    elements: str
    default: []
    description: The only members to unpack.
  - name: exclude
    type: list
    elements: str
    default: []
    description: Patterns for the members to leave out.
  - name: extra_opts
    type: list
    elements: str
    default: []
    description: More arguments for tar or unzip, one to an item.
  - name: keep_newer
    type: bool
    default: false
    description: Leave the files that are newer than the archive's.
  - name: list_files
    type: bool
    default: false
    description: Return the members' names.
  - name: decrypt
    type: bool
    default: true
    description: Decrypt a source that is a vault.
  - name: validate_certs
    type: bool
    default: true
    description: Check the certificate of an HTTPS URL.
  - name: io_buffer_size
    type: int
    default: 65536
    description: A tuning value of Ansible's, which changes no outcome.
  - include: ../shared/attributes.yml
mutually_exclusive:
  - [include, exclude]
  - [copy, remote_src]
module:
  final_arguments: [copy, remote_src, decrypt]
  edits: ["{dest}"]
  keeps_service: true
  check_mode: true
  overlay: true
  diff_mode: true
  uses: [ansible.builtin.get_url]
  returns:
    - name: dest
      description: The folder. Its owner, group, mode and size come with it.
    - name: handler
      description: ZipArchive, TgzArchive or TarArchive.
    - name: files
      description: The members' names, with list_files.
    - name: extract_results
      description: The command that unpacked the archive, and its output.

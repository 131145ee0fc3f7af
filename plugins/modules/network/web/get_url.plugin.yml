name: ansible.builtin.get_url
kind: module
summary: Download a file to the target
description: >-
  The target downloads the file and checks it before it takes the place of dest, so a failure leaves the old file whole.
  If dest has the given checksum, nothing is downloaded. Without a checksum, the server is asked for content that is
  newer than dest.
example: |
  - ansible.builtin.get_url:
      url: https://example.org/app-1.4.tar.gz
      dest: /opt/app.tar.gz
      checksum: sha256:https://example.org/SHA256SUMS
      mode: "0640"
capabilities: [read, write, network]
options:
  - name: url
    required: true
    description: An http://, https:// or file:// address.
  - name: dest
    type: path
    required: true
    description: The file, or a folder in which the server or the URL names it.
  - name: checksum
    default: ""
    description: >-
      ALGORITHM:DIGEST, or ALGORITHM:URL for a list of digests. The algorithms are md5, sha1, sha224, sha256, sha384,
      sha512, sha3_224, sha3_256, sha3_384 and sha3_512.
  - name: force
    type: bool
    default: false
    description: Always download, and replace dest if the content differs.
  - name: backup
    type: bool
    default: false
    description: Keep a dated copy of the file that is replaced.
  - name: tmp_dest
    type: path
    description: The folder in which the download waits, in place of dest's own.
  - name: timeout
    type: int
    default: 10
    description: How many seconds the server may stay silent.
  - name: url_username
    aliases: [username]
    description: The user, for basic or digest authentication.
  - include: request.yml
  - include: ../../shared/attributes.yml
module:
  edits: ["{dest}"]
  keeps_service: true
  check_mode: true
  returns:
    - name: dest
      description: The file. Its owner, group, mode and size come with it.
    - name: checksum_src
      description: The SHA-1 of the download. md5sum is its MD5.
    - name: checksum_dest
      description: The SHA-1 that dest had before.
    - name: status_code
      description: The response's status.
    - name: backup_file
      description: The copy of the old file.
    - name: elapsed
      description: The seconds that the download took.

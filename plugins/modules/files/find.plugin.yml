name: ansible.builtin.find
kind: module
summary: List the files that meet some conditions
description: >-
  An entry must meet all the conditions that are given. A folder's files come before its folders, each by name.
example: |
  - ansible.builtin.find: {paths: /var/log/app, patterns: "*.gz", age: 4w, recurse: true}
    register: old_logs
capabilities: [read]
options:
  - name: paths
    type: list
    elements: path
    required: true
    aliases: [name, path]
    description: The folders to search.
  - name: patterns
    type: list
    elements: str
    default: []
    aliases: [pattern]
    description: Shell patterns, one of which the name must match.
  - name: excludes
    type: list
    elements: str
    aliases: [exclude]
    description: Shell patterns that the name must not match.
  - name: use_regex
    type: bool
    default: false
    description: patterns and excludes are regular expressions, matched at the start of the name.
  - name: file_type
    choices: [any, directory, file, link]
    default: file
    description: The type of entry to list.
  - name: hidden
    type: bool
    default: false
    description: List names that start with a dot too.
  - name: recurse
    type: bool
    default: false
    description: Search the folders within.
  - name: depth
    type: int
    description: How many levels to search, with recurse.
  - name: follow
    type: bool
    default: false
    description: Search the folders that links point to.
  - name: age
    description: The least age, such as 2d, or with a minus the greatest. The units are s, m, h, d and w.
  - name: age_stamp
    choices: [atime, ctime, mtime]
    default: mtime
    description: The time that age is counted from.
  - name: size
    description: A file's least size, such as 10m, or with a minus its greatest. The units are b, k, m, g and t.
  - name: mode
    type: raw
    description: The permissions, as quoted octal digits or in symbolic form.
  - name: exact_mode
    type: bool
    default: true
    description: If false, any one of mode's bits is enough.
  - name: contains
    description: A regular expression that must match at the start of one of a file's lines.
  - name: read_whole_file
    type: bool
    default: false
    description: contains may match anywhere, and across lines.
  - name: encoding
    description: The character set of the files that contains searches. The default is UTF-8.
  - name: limit
    type: int
    description: Stop after so many matches.
  - name: get_checksum
    type: bool
    default: false
    description: Tell each file's checksum.
  - name: checksum_algorithm
    aliases: [checksum, checksum_algo]
    choices: [md5, sha1, sha224, sha256, sha384, sha512]
    default: sha1
    description: The kind of checksum.
module:
  only_looks: true
  check_mode: true
  returns:
    - name: files
      description: The matches, each with path, mode, size, mtime and more, as from stat.
    - name: matched
      description: How many there are.
    - name: examined
      description: How many entries were looked at.
    - name: skipped_paths
      description: The paths that could not be searched, each with the reason.

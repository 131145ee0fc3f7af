name: ansible.builtin.deb822_repository
kind: module
summary: Write or remove an apt source in the deb822 format
description: >-
  Each repository gets a .sources file of its own, whose fields sources.list(5) explains. The lists of packages are not
  fetched.
example: |
  - deb822_repository:
      name: example
      uris: https://apt.example.com/debian
      suites: stable
      components: main
      signed_by: https://apt.example.com/key.asc
capabilities: [read, write, network]
options:
  - {name: name, required: true, description: "The repository's name, from which its files' names are made."}
  - name: state
    default: present
    choices: [absent, present]
    description: With absent, the file and a downloaded key are removed.
  - name: types
    type: list
    elements: str
    default: [deb]
    choices: [deb, deb-src]
    description: Binary packages, source packages or both.
  - {name: uris, type: list, elements: str, description: The repository's addresses.}
  - {name: suites, type: list, elements: str, description: "Releases, or paths that end with a slash."}
  - {name: components, type: list, elements: str, description: "Parts of a release, such as main."}
  - {name: architectures, type: list, elements: str, description: The architectures to fetch.}
  - {name: languages, type: list, elements: str, description: The languages of descriptions to fetch.}
  - {name: targets, type: list, elements: str, description: The kinds of index to fetch.}
  - name: signed_by
    description: The key, as a URL, a path, fingerprints or an armored block. A URL is downloaded to /etc/apt/keyrings.
  - {name: enabled, type: bool, description: Whether apt uses the repository.}
  - {name: trusted, type: bool, description: Trust it without a signature.}
  - {name: allow_insecure, type: bool, description: Use it even if it is not signed.}
  - {name: allow_weak, type: bool, description: Accept a weak signature.}
  - {name: allow_downgrade_to_insecure, type: bool, description: Go on using it if it stops being signed.}
  - {name: by_hash, type: bool, description: Fetch indexes by their checksums.}
  - {name: pdiffs, type: bool, description: Fetch only the changes to indexes.}
  - {name: check_date, type: bool, description: Trust the target's clock to judge the release's dates.}
  - {name: check_valid_until, type: bool, description: Refuse a release that has expired.}
  - {name: date_max_future, type: int, description: How many seconds a release's date may lie ahead.}
  - {name: inrelease_path, description: "Where InRelease is, relative to its usual place."}
  - {name: mode, type: raw, default: "0644", description: The file's permissions.}
  - name: install_python_debian
    type: bool
    default: false
    description: Either value works, since nothing is needed on the target.
module:
  overlay: true
  edits: [/etc/apt]
  check_mode: true
  returns:
    - {name: repo, description: The text of the file.}
    - {name: dest, description: Its path.}
    - {name: key_filename, description: The path of a downloaded key.}

name: ansible.builtin.git
kind: module
summary: Keep a Git checkout at a version
description: >-
  Clones the repository, or fetches and moves an existing checkout, with the target's git. A branch is reset to the
  server's, so commits that exist only in the checkout leave it. Check mode asks the server and fetches nothing.
example: |
  - ansible.builtin.git:
      repo: https://example.org/app.git
      dest: /srv/app
      version: v1.4.0
capabilities: [read, write, execute]
options:
  - name: repo
    required: true
    aliases: [name]
    description: The repository's address.
  - name: dest
    type: path
    description: The checkout's folder. It may be left out only if clone is false.
  - name: version
    default: HEAD
    description: >-
      A branch, a tag or a commit. HEAD is the branch that the checkout is on, or else the server's default.
  - name: remote
    default: origin
    description: The remote's name.
  - name: refspec
    description: One more refspec to fetch, for a commit that no branch or tag leads to.
  - name: reference
    description: A local repository to borrow objects from.
  - name: depth
    type: int
    description: Fetch only so many commits.
  - name: single_branch
    type: bool
    default: false
    description: Clone only the version's branch.
  - name: force
    type: bool
    default: false
    description: Discard changes to tracked files, and follow tags that were moved.
  - name: clone
    type: bool
    default: true
    description: Clone if there is no checkout.
  - name: update
    type: bool
    default: true
    description: Fetch and move a checkout that is there.
  - name: bare
    type: bool
    default: false
    description: Keep a repository without a working tree.
  - name: recursive
    type: bool
    default: true
    description: Check out the submodules too.
  - name: track_submodules
    type: bool
    default: false
    description: Move each submodule to the tip of its branch.
  - name: verify_commit
    type: bool
    default: false
    description: Fail unless the commit, or the annotated tag, has a good signature.
  - name: gpg_allowlist
    type: list
    elements: str
    default: []
    aliases: [gpg_whitelist]
    description: The fingerprints of the only keys that may have signed it.
  - name: accept_hostkey
    type: bool
    default: false
    description: Have SSH accept any host key.
  - name: accept_newhostkey
    type: bool
    default: false
    description: Have SSH accept the key of a host that it does not know yet.
  - name: key_file
    type: path
    description: A private key on the target, for SSH.
  - name: ssh_opts
    description: More options for SSH, as on a command line.
  - name: executable
    type: path
    description: The git program.
  - name: umask
    type: raw
    description: The umask for git, as octal digits in a string.
  - name: archive
    type: path
    description: Also pack the version into this .zip, .tar, .tar.gz or .tgz file.
  - name: archive_prefix
    description: Text to put before each name in the archive.
  - name: separate_git_dir
    type: path
    description: Keep the repository here, apart from the working tree.
mutually_exclusive:
  - [separate_git_dir, bare]
  - [accept_hostkey, accept_newhostkey]
required_by:
  archive_prefix: [archive]
module:
  edits: ["{dest}"]
  check_mode: true
  diff_mode: true
  returns:
    - name: before
      description: The commit that was checked out, or null if there was no checkout.
    - name: after
      description: The commit that is checked out now.
    - name: remote_url_changed
      description: Whether the remote got a new address.
    - name: git_dir_before
      description: Where the repository was, if it moved. git_dir_now is where it is.

name: community.general.archive
kind: module
summary: Pack files on the target into an archive, or compress one
description: >-
  The target needs tar, and the format's program (gzip, bzip2, xz or zip) or else python3. The archive is packed beside dest,
  which is replaced only if it differs. Check mode packs nothing, and so predicts a change for every archive.
example: |
  - community.general.archive:
      path: /etc/app
      dest: /var/backups/app.tar.gz
capabilities: [read, write, execute]
options:
  - {name: path, type: list, elements: path, required: true, description: "The files and folders, or patterns with * or ?."}
  - {name: dest, type: path, description: "The archive, in a folder that exists. For one file, by default its path with the format added."}
  - {name: format, default: gz, choices: [bz2, gz, tar, xz, zip], description: "The compression. Several files go into a tar file first, except with zip."}
  - {name: exclude_path, type: list, elements: path, default: [], description: Paths or patterns to take out of the list that path gives.}
  - name: exclusion_patterns
    type: list
    elements: path
    description: Patterns for members to leave out. They match a tar file's names, and for zip the paths on the target.
  - {name: force_archive, type: bool, default: false, description: Make a tar file even of one file.}
  - {name: remove, type: bool, default: false, description: "Remove what was packed, and the folders that this leaves empty."}
  - include: ../shared/attributes.yml
module:
  edits: ["{dest}", "{path}"]
  keeps_service: true
  check_mode: true
  returns:
    - {name: dest, description: The archive's path.}
    - {name: dest_state, description: "absent, archive, compress, or incomplete if a path is missing."}
    - {name: archived, description: The paths that were packed.}
    - {name: missing, description: The paths that do not exist.}
    - {name: arcroot, description: The folder that the names in the archive start from.}
    - {name: expanded_paths, description: What path matched.}
    - {name: expanded_exclude_paths, description: What exclude_path matched.}

# "goreleaser release --snapshot --clean" builds everything into dist/, and publishes nothing.
version: 2
project_name: playwarden

before:
  hooks:
    - go run -trimpath ./host/internal/tools/releasefiles .release

env:
  - CGO_ENABLED=0

snapshot:
  # A tag gives its version. Any other commit gives one that sorts before the next tag's.
  version_template: "{{ if eq .Summary .Tag }}{{ .Version }}{{ else }}{{ incpatch .Version }}-dev{{ end }}"

builds:
  - main: ./cmd/playwarden
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: ["-s -w -X github.com/playwarden/playwarden/host/internal/app/cli.release={{ .Version }}"]

archives:
  - wrap_in_directory: true
    files:
      - README.md
      - docs
      - {src: .release/THIRD-PARTY-NOTICES.txt, strip_parent: true}
      - {src: .release/completions/*, dst: completions}
      - {src: .release/man/man1/*, dst: man/man1}

nfpms:
  - formats: [deb]
    section: admin
    maintainer: Playwarden's developers <playwarden@example.invalid>
    description: |-
      fast engine for Ansible playbooks
      Playwarden runs Ansible playbooks unchanged. Its targets need no Python, and its
      strategies, modules and callbacks are Wasm plugins in a sandbox.
    recommends: [openssh-client]
    suggests: [ansible-core, rsync]
    scripts:
      postinstall: host/internal/tools/releasefiles/debian/postinst
      postremove: host/internal/tools/releasefiles/debian/postrm
    contents:
      - {src: .release/completions/playwarden.bash, dst: /usr/share/bash-completion/completions/playwarden}
      - {src: .release/completions/_playwarden, dst: /usr/share/zsh/vendor-completions/_playwarden}
      - {src: .release/completions/playwarden.fish, dst: /usr/share/fish/vendor_completions.d/playwarden.fish}
      - {src: .release/man/man1/*, dst: /usr/share/man/man1/}
      - {src: .release/THIRD-PARTY-NOTICES.txt, dst: /usr/share/doc/playwarden/THIRD-PARTY-NOTICES.txt}
      - {src: README.md, dst: /usr/share/doc/playwarden/README.md}
      - {src: docs, dst: /usr/share/doc/playwarden/docs, type: tree}

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true

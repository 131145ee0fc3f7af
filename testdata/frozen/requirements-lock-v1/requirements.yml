roles:
  - acme.motd
  - {name: banner, src: PROJECT/motd.bundle, scm: git, version: v1}
  - {name: packed, src: PROJECT/motd.tar.gz}
collections:
  - {name: PROJECT/web.bundle, type: git, version: v1}

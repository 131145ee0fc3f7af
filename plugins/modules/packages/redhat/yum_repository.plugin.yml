name: ansible.builtin.yum_repository
kind: module
summary: Add or remove a repository of dnf or yum
description: >-
  Most options become the settings that dnf.conf(5) explains, and replace all that the repository had. A file that
  changes loses its comments, and one that is left without a repository is deleted.
example: |
  - yum_repository:
      name: example
      description: Example packages
      baseurl: https://rpm.example.com/el$releasever
      gpgcheck: true
capabilities: [read, write]
options:
  - {name: name, required: true, description: The repository's ID.}
  - {name: description, description: "Its name for people, which is the setting name."}
  - {name: state, default: present, choices: [absent, present], description: Whether the file has the repository.}
  - {name: file, description: "The file's name without .repo, if not the ID."}
  - {name: reposdir, type: path, default: /etc/yum.repos.d, description: The file's folder.}
  - {name: baseurl, type: list, elements: str, description: The repository's addresses.}
  - {name: metalink, description: The URL of a metalink file.}
  - {name: mirrorlist, description: The URL of a list of mirrors.}
  - {name: mirrorlist_expire, description: How long that list is kept.}
  - {name: enabled, type: bool, description: Whether the repository is used.}
  - {name: gpgcheck, type: bool, description: Check packages' signatures.}
  - {name: repo_gpgcheck, type: bool, description: Check the metadata's signature.}
  - {name: gpgkey, type: list, elements: str, description: The URLs of the keys.}
  - {name: gpgcakey, description: The URL of a key that signs those keys.}
  - {name: exclude, aliases: [excludepkgs], type: list, elements: str, description: Packages to leave out.}
  - {name: includepkgs, type: list, elements: str, description: The only packages to use.}
  - {name: include, description: Another file of settings to read.}
  - {name: priority, description: Its rank among repositories; the lowest wins.}
  - {name: cost, description: Its cost among repositories of one rank.}
  - {name: protect, type: bool, description: Keep other repositories from updating its packages.}
  - {name: module_hotfixes, type: bool, description: Offer its packages whatever modules are enabled.}
  - {name: enablegroups, type: bool, description: Use its groups.}
  - {name: skip_if_unavailable, type: bool, description: Go on without it if it cannot be reached.}
  - {name: metadata_expire, description: How long its metadata is kept.}
  - name: metadata_expire_filter
    choices: [never, "read-only:past", "read-only:present", "read-only:future"]
    description: Which commands may use expired metadata.
  - {name: username, description: The user for its server.}
  - {name: password, secret: true, description: That user's password.}
  - {name: proxy, description: "The URL of a proxy, or _none_."}
  - {name: proxy_username, description: The user for the proxy.}
  - {name: proxy_password, secret: true, description: That user's password.}
  - {name: sslverify, type: bool, aliases: [validate_certs], description: Check the server's certificate.}
  - {name: sslcacert, aliases: [ca_cert], description: The certificates to trust.}
  - {name: sslclientcert, aliases: [client_cert], description: The client's certificate.}
  - {name: sslclientkey, aliases: [client_key], description: The client's key.}
  - {name: ssl_check_cert_permissions, type: bool, description: Skip it if those files cannot be read.}
  - {name: bandwidth, description: The link's speed in bytes a second.}
  - {name: throttle, description: "The most speed to use, as a number or a share of bandwidth."}
  - {name: timeout, description: Seconds to wait for a connection.}
  - {name: retries, description: How often to try a download.}
  - {name: ip_resolve, choices: ["4", "6", IPv4, IPv6, whatever], description: The version of IP to use.}
  - {name: failovermethod, choices: [roundrobin, priority], description: The order in which its addresses are tried.}
  - {name: http_caching, choices: [all, packages, none], description: What caches on the way may keep.}
  - {name: keepalive, type: bool, description: Reuse connections.}
  - {name: async, type: bool, description: Download side by side.}
  - {name: countme, type: bool, description: Let the mirrors count this system.}
  - {name: s3_enabled, type: bool, description: Reach it through the S3 plugin.}
  - {name: deltarpm_percentage, description: "The largest size of a delta, as a share of its package."}
  - {name: deltarpm_metadata_percentage, description: The same for the deltas' metadata.}
  - {name: ui_repoid_vars, description: Variables to show after its ID.}
  - include: ../../shared/attributes.yml
required_if:
  - {option: state, value: present, requires: [baseurl, metalink, mirrorlist], any: true}
  - {option: state, value: present, requires: [description]}
module:
  edits: ["{reposdir}"]
  check_mode: true
  diff_mode: true
  returns:
    - {name: repo, description: The repository's ID.}
    - {name: state, description: The state that was asked for.}

name: ansible.builtin.apt
kind: module
summary: Install, upgrade and remove packages with apt
description: >-
  Drives apt-get and dpkg. A named package that first came as a dependency is marked as wanted, which does not count as
  a change.
example: |
  - apt:
      name: [nginx, "curl=7.*"]
      cache_valid_time: 3600
capabilities: [read, write, execute, network]
options:
  - name: name
    type: list
    elements: str
    aliases: [package, pkg]
    description: Packages, as NAME, a pattern, NAME=VERSION or NAME>=VERSION. Wildcards in a version choose the newest match.
  - name: state
    default: present
    choices: [absent, build-dep, fixed, latest, present]
    description: With build-dep, what the packages need to be built is installed. fixed mends broken dependencies while it installs them.
  - {name: deb, type: path, description: "The path on the target, or the URL, of a package's file."}
  - name: upgrade
    default: "no"
    choices: [dist, full, "no", safe, "yes"]
    description: Upgrade every package. Only dist and full may remove some.
  - {name: update_cache, type: bool, aliases: [update-cache], description: Fetch the lists of packages first.}
  - name: cache_valid_time
    type: int
    default: 0
    description: Fetch the lists only if they are older than so many seconds.
  - include: update.yml
  - {name: default_release, aliases: [default-release], description: "The release to prefer, as with apt-get -t."}
  - name: install_recommends
    type: bool
    aliases: [install-recommends]
    description: Whether recommended packages come too. Without it, apt's settings decide.
  - {name: only_upgrade, type: bool, default: false, description: Leave out the named packages that are not installed.}
  - {name: purge, type: bool, default: false, description: "Delete the configuration files of packages that state absent, or autoremove alone, removes."}
  - {name: autoremove, type: bool, default: false, description: "Remove dependencies that nothing needs any more. Without packages, clean, update_cache or autoclean takes its place."}
  - {name: autoclean, type: bool, default: false, description: "In a task without packages, delete downloaded files that the sources no longer have."}
  - name: clean
    type: bool
    default: false
    description: Delete all downloaded files first. Without packages, the task does nothing else, and always counts as a change.
  - {name: fail_on_autoremove, type: bool, default: false, description: Fail rather than remove any package.}
  - name: allow_downgrade
    type: bool
    default: false
    aliases: [allow-downgrade, allow_downgrades, allow-downgrades]
    description: Let an older version replace a newer one.
  - {name: allow_change_held_packages, type: bool, default: false, description: Change packages that are on hold.}
  - name: allow_unauthenticated
    type: bool
    default: false
    aliases: [allow-unauthenticated]
    description: Accept packages whose source is not signed.
  - name: force
    type: bool
    default: false
    description: Switch off the safety checks of apt-get and dpkg. This can ruin the system.
  - name: dpkg_options
    default: "force-confdef,force-confold"
    description: Long options for dpkg, without dashes and with commas between them.
  - name: policy_rc_d
    type: int
    description: What policy-rc.d exits with during the task. 101 keeps services from starting.
  - {name: lock_timeout, type: int, default: 60, description: How many seconds to wait for another program's lock.}
  - {name: force_apt_get, type: bool, default: false, description: "Either value works, since aptitude is never used."}
  - name: auto_install_module_deps
    type: bool
    default: true
    description: Either value works, since nothing beyond apt is needed.
mutually_exclusive: [[deb, name, upgrade]]
module:
  manages: package
  edits: [/var/lib/dpkg, /var/lib/apt]
  check_mode: true
  diff_mode: true
  returns:
    - {name: cache_updated, description: Whether newer lists were fetched.}
    - {name: cache_update_time, description: "When the lists last changed, in seconds since 1970."}
    - {name: stdout, description: "The output of apt-get, if it ran."}
    - {name: stderr, description: Its error output.}

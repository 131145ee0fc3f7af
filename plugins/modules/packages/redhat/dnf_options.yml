# The options of dnf and dnf5.
- name: name
  type: list
  elements: str
  aliases: [pkg]
  description: Packages, as names, NAME-VERSION, "NAME >= VERSION", patterns, capabilities, @groups, or paths or URLs of files.
- name: state
  choices: [absent, installed, latest, present, removed]
  description: The default is present, or absent with autoremove. latest with the name * upgrades everything.
- {name: list, description: "List installed, updates, available, repos or a package, and change nothing."}
- {name: enablerepo, type: list, elements: str, description: Repositories to use for this task. One that the target lacks is passed over.}
- {name: disablerepo, type: list, elements: str, description: Repositories to leave out. enablerepo wins.}
- {name: enable_plugin, type: list, elements: str, description: Plugins to use for this task.}
- {name: disable_plugin, type: list, elements: str, description: Plugins to leave out.}
- {name: exclude, type: list, elements: str, description: Packages to leave out.}
- {name: disable_excludes, description: "Ignore the excludes of all, main or one repository."}
- {name: update_cache, type: bool, default: false, aliases: [expire-cache], description: Refresh the metadata first.}
- {name: cacheonly, type: bool, default: false, description: Download no metadata.}
- {name: update_only, type: bool, default: false, description: Leave out the named packages that are not installed.}
- {name: security, type: bool, default: false, description: "With latest, take only security updates."}
- {name: bugfix, type: bool, default: false, description: "With latest, take only bug fixes."}
- name: allow_downgrade
  type: bool
  default: false
  description: Let an older version replace a newer one. Otherwise the newer one stays.
- {name: allowerasing, type: bool, default: false, description: "Remove packages that are in the way, and with dnf5 those that need one that is removed."}
- {name: autoremove, type: bool, default: false, description: Remove dependencies that nothing needs any more.}
- {name: best, type: bool, description: Fail unless the newest version can be installed.}
- {name: nobest, type: bool, description: The opposite of best.}
- name: skip_broken
  type: bool
  default: false
  description: Leave out packages that cannot be installed, and with dnf 4 those that are missing.
- {name: install_weak_deps, type: bool, default: true, description: Install recommended packages too.}
- {name: download_only, type: bool, default: false, description: "Download the packages, and install none."}
- {name: download_dir, description: Where download_only puts them.}
- {name: disable_gpg_check, type: bool, default: false, description: Accept packages without a valid signature.}
- {name: sslverify, type: bool, default: true, description: Check the repositories' certificates.}
- {name: validate_certs, type: bool, default: true, description: Check the certificate of a package's URL.}
- {name: conf_file, description: Another dnf.conf.}
- {name: installroot, default: /, description: The root folder of the system to change.}
- {name: releasever, description: The release to take packages from.}
- {name: lock_timeout, type: int, default: 30, description: How many seconds to wait for another program's lock.}

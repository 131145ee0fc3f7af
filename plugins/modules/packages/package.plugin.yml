name: ansible.builtin.package
kind: module
summary: Install and remove packages with the target's own manager
description: >-
  Hands over to apt, dnf, dnf5, apk or pacman, whose module_defaults then apply too. That module refuses an option that
  it does not have.
example: |
  - package: {name: [git, rsync], state: present}
capabilities: [read, execute]
options:
  - {name: name, type: raw, aliases: [package, pkg], description: "Packages, as their manager names them."}
  - {name: state, description: "present, absent, or another that the module has, such as latest."}
  - {name: use, description: "The module to use, in place of the variable ansible_package_use or the fact pkg_mgr."}
  - {name: deb, type: raw, description: For apt.}
  - {name: upgrade, type: raw, description: For several.}
  - {name: update_cache, type: raw, aliases: [update-cache, expire-cache], description: For several.}
  - {name: cache_valid_time, type: raw, description: For apt.}
  - {name: default_release, type: raw, aliases: [default-release], description: For apt.}
  - {name: install_recommends, type: raw, aliases: [install-recommends], description: For apt.}
  - {name: only_upgrade, type: raw, description: For apt.}
  - {name: purge, type: raw, description: For apt.}
  - {name: autoremove, type: raw, description: For apt and dnf.}
  - {name: autoclean, type: raw, description: For apt.}
  - {name: clean, type: raw, description: For apt.}
  - {name: fail_on_autoremove, type: raw, description: For apt.}
  - name: allow_downgrade
    type: raw
    aliases: [allow-downgrade, allow_downgrades, allow-downgrades]
    description: For apt and dnf.
  - {name: allow_change_held_packages, type: raw, description: For apt.}
  - {name: allow_unauthenticated, type: raw, aliases: [allow-unauthenticated], description: For apt.}
  - {name: force, type: raw, description: For apt and pacman.}
  - {name: dpkg_options, type: raw, description: For apt.}
  - {name: policy_rc_d, type: raw, description: For apt.}
  - {name: lock_timeout, type: raw, description: For apt and dnf.}
  - {name: force_apt_get, type: raw, description: For apt.}
  - {name: auto_install_module_deps, type: raw, description: For apt.}
  - {name: update_cache_retries, type: raw, description: For apt.}
  - {name: update_cache_retry_max_delay, type: raw, description: For apt.}
  - {name: list, type: raw, description: For dnf.}
  - {name: enablerepo, type: raw, description: For dnf.}
  - {name: disablerepo, type: raw, description: For dnf.}
  - {name: enable_plugin, type: raw, description: For dnf.}
  - {name: disable_plugin, type: raw, description: For dnf.}
  - {name: exclude, type: raw, description: For dnf.}
  - {name: disable_excludes, type: raw, description: For dnf.}
  - {name: cacheonly, type: raw, description: For dnf.}
  - {name: update_only, type: raw, description: For dnf.}
  - {name: security, type: raw, description: For dnf.}
  - {name: bugfix, type: raw, description: For dnf.}
  - {name: allowerasing, type: raw, description: For dnf.}
  - {name: best, type: raw, description: For dnf.}
  - {name: nobest, type: raw, description: For dnf.}
  - {name: skip_broken, type: raw, description: For dnf.}
  - {name: install_weak_deps, type: raw, description: For dnf.}
  - {name: download_only, type: raw, description: For dnf.}
  - {name: download_dir, type: raw, description: For dnf.}
  - {name: disable_gpg_check, type: raw, description: For dnf.}
  - {name: sslverify, type: raw, description: For dnf.}
  - {name: validate_certs, type: raw, description: For dnf.}
  - {name: conf_file, type: raw, description: For dnf.}
  - {name: installroot, type: raw, description: For dnf.}
  - {name: releasever, type: raw, description: For dnf.}
  - {name: use_backend, type: raw, description: For dnf.}
  - {name: available, type: raw, description: For apk.}
  - {name: repository, type: raw, description: For apk.}
  - {name: no_cache, type: raw, description: For apk.}
  - {name: world, type: raw, description: For apk.}
  - {name: remove_nosave, type: raw, description: For pacman.}
  - {name: reason, type: raw, description: For pacman.}
  - {name: reason_for, type: raw, description: For pacman.}
  - {name: executable, type: raw, description: For pacman.}
  - {name: extra_args, type: raw, description: For pacman.}
  - {name: update_cache_extra_args, type: raw, description: For pacman.}
  - {name: upgrade_extra_args, type: raw, description: For pacman.}
module:
  manages: package
  check_mode: true
  diff_mode: true
  facts: [package_use, pkg_mgr]
  uses:
    - ansible.builtin.apt
    - ansible.builtin.dnf
    - ansible.builtin.dnf5
    - community.general.apk
    - community.general.pacman
    - ansible.builtin.setup
  replaced_by:
    option: use
    modules:
      - community.general.opkg
      - community.general.portage
      - community.general.swupd
      - community.general.urpmi
      - community.general.xbps
      - community.general.zypper

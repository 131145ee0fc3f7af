- hosts: t1
  gather_facts: false
  vars: {ansible_port: 2223}
  tasks:
    - name: Build a repository
      shell: |
        set -e
        mkdir -p /srv/rpm /srv/off /srv/tree /etc/yum.repos.d /etc/dnf/vars /etc/rpm
        echo 1 >/etc/dnf/vars/releasever
        echo '%_pkgverify_level digest' >/etc/rpm/macros.lab
        rm -f /etc/dnf/libdnf5-plugins/local.conf
        rpm --initdb
        build() {
          printf '%s\n' "Name: $2" "Version: $3" 'Release: 1' 'Summary: x' 'License: MIT' 'BuildArch: noarch' "$4" %description x %files >/tmp/spec
          rpmbuild -bb --quiet --define "_rpmdir /srv/$1" /tmp/spec
        }
        build rpm lib 1; build rpm lib 2; build rpm app 1 'Requires: lib'; build rpm broken 1 'Requires: nothing'
        build rpm tool 1; build rpm other 1; build rpm spare 1; build off extra 1
        cat >/tmp/comps.xml <<XML
        <comps>
          <group><id>tools</id><name>My Tools</name><uservisible>false</uservisible>
            <packagelist><packagereq type="mandatory">tool</packagereq></packagelist></group>
          <environment><id>desk</id><name>My Desk</name><grouplist><groupid>tools</groupid></grouplist></environment>
        </comps>
        XML
        createrepo_c -g /tmp/comps.xml /srv/rpm
        createrepo_c /srv/off
        printf '[%s]\nbaseurl=file:///srv/%s\ngpgcheck=0\nenabled=%s\n' lab rpm 1 off off 0 >/etc/yum.repos.d/lab.repo

    # Each task has its options, its outcome, and the packages that are installed after it.
    - include_tasks: dnf5.yml
      loop_control: {loop_var: step}
      loop:
        - [{name: lib-1}, changed, lib-1]
        - [{name: [lib, app], disablerepo: epel}, changed, app-1 lib-1]
        - [{name: "*", state: latest, exclude: lib}, ok, app-1 lib-1]
        - [{name: "*", state: latest, security: true}, ok, app-1 lib-1]
        - [{name: [lib, other], state: latest, update_only: true}, changed, app-1 lib-2]
        - [{name: lib-1}, ok, app-1 lib-2]
        - [{name: lib-1, allow_downgrade: true}, changed, app-1 lib-1]
        - [{name: lib, state: absent}, failed, app-1 lib-1]
        - [{name: app, state: absent, download_only: true}, changed, app-1 lib-1]
        - [{name: /srv/rpm/noarch/app-1-1.noarch.rpm, state: absent}, failed, app-1 lib-1]
        - [{name: lib, state: absent, allowerasing: true}, changed, ""]
        - [{name: app}, changed, app-1 lib-2]
        - [{name: [lib, app], state: absent}, changed, ""]
        - [{name: [other, missing], skip_broken: true}, failed, ""]
        - [{name: other, security: true}, ok, ""]
        - [{name: other, download_only: true, download_dir: /srv/got}, changed, ""]
        - [{name: other, installroot: /srv/tree, releasever: "1"}, changed, ""]
        - [{name: [other, broken], skip_broken: true}, changed, other-1]
        - [{name: extra, enablerepo: "crb,OF*", disable_excludes: all}, changed, extra-1 other-1]
        - [{name: [extra, other, missing], state: absent}, changed, ""]
        - [{name: "@My Tools"}, changed, tool-1]
        - [{name: "@tools"}, ok, tool-1]
        - [{name: "@My Tools", state: absent}, changed, ""]
        - [{name: "@My Desk"}, changed, tool-1]
        - [{name: app}, changed, app-1 lib-2 tool-1]
        - [{name: app, state: absent}, changed, lib-2 tool-1]
        - [{update_cache: true, autoremove: true}, ok, lib-2 tool-1]
        - [{autoremove: true}, changed, tool-1]

    - user: {name: "locked{{ index }}", password: "{{ item }}"}
      loop: &passwords ["!!", "*************", "*LK*", "!"]
      loop_control: {index_var: index}
    - command: grep -qF 'locked{{ index }}:{{ item }}:' /etc/shadow
      loop: *passwords
      loop_control: {index_var: index}

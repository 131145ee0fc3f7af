//go:build slow

package python

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// ansibleCores returns a program of each ansible-core on PATH. The test binary does not answer to this one's name.
func ansibleCores(t *testing.T) (programs []string) {
	t.Helper()
	testneed.Program(t, "/usr/bin/python3")
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if program, err := filepath.EvalSymlinks(filepath.Join(dir, "ansible-galaxy")); err == nil && !slices.Contains(programs, program) {
			programs = append(programs, program)
		}
	}
	if programs == nil {
		testneed.Missing(t, "ansible-core")
	}
	return programs
}

func TestPythonModules(t *testing.T) {
	t.Parallel()
	for _, core := range ansibleCores(t) {
		t.Run(strings.ReplaceAll(filepath.Dir(core), "/", "_"), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testcmd.Scripts("testdata/python", "PLAYWARDEN_ANSIBLE_CORE="+core))
		})
	}
}

// The interpreter is a wrapper that notes its arguments, and whether it was sent more than the launcher.
const sendOnce = `cd "$LAB"; mkdir library; mkdir -m 1777 tmp; : >starts; chmod 666 starts
cat >python <<END
#!/bin/sh
input=\$(mktemp $LAB/tmp/input.XXXXXX); cat >"\$input"
echo "\$(id -un) \$([ \$(wc -c <"\$input") -gt 100000 ] && echo large || echo small) \$*" >>$LAB/starts
exec /usr/bin/python3 "\$@" <"\$input"
END
chmod 755 python
for name in one two; do
	printf 'import os\nfrom ansible.module_utils.basic import AnsibleModule\nAnsibleModule({"secret": {}}).exit_json(%s=os.getuid())\n' $name >library/$name.py
done
cat >site.yml <<END
- hosts: h1
  gather_facts: false
  tasks:
    - {one: {secret: hunter2}, register: r, failed_when: r.one != 4242}
    - {two: {secret: hunter2}}
    - {one: {}, delegate_to: localhost, become: true, become_user: nobody, register: r, failed_when: r.one != 65534}
END
run() {
	ANSIBLE_SYSTEM_TMPDIRS=$LAB/tmp playwarden playbook -i "$LAB_INVENTORY" -e ansible_python_interpreter=$LAB/python site.yml
	echo "starts=$(tr '\n' , <starts)"; : >starts
}
run; run; stat -c '%a %U' tmp/playwarden-* home/.ansible/tmp/playwarden-*
! grep -r hunter2 home tmp/playwarden-*
`

func TestPythonFilesAreSentOnceForEachUser(t *testing.T) {
	t.Parallel()
	testneed.Program(t, "sudo")
	output, _ := testcmd.OnFleet(t, 1, "export PLAYWARDEN_ANSIBLE_CORE='"+ansibleCores(t)[0]+"'\n"+sendOnce)
	testcmd.WantCount(t, output, "starts=bench small -,bench large -,bench small -,bench small -,nobody small -,nobody large -,\n", 1)
	testcmd.WantCount(t, output, "starts=bench small -,bench small -,nobody small -,\n", 1)
	testcmd.WantCount(t, output, "700 nobody\n700 bench\n", 1)
}

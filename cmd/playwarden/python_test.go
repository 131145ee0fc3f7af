package main

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/playwarden/playwarden/internal/testneed"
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
			testscript.Run(t, scriptsIn("python", "PLAYWARDEN_ANSIBLE_CORE="+core))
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
	output, _ := onFleet(t, 1, "export PLAYWARDEN_ANSIBLE_CORE='"+ansibleCores(t)[0]+"'\n"+sendOnce)
	wantCount(t, output, "starts=bench small -,bench large -,bench small -,bench small -,nobody small -,nobody large -,\n", 1)
	wantCount(t, output, "starts=bench small -,bench small -,nobody small -,\n", 1)
	wantCount(t, output, "700 nobody\n700 bench\n", 1)
}

// collectionModules prepares the workload of that name, and returns a function that runs it and gives its results.
// Both engines use the collections, and on the target the Python, of the reference.
func collectionModules(t testing.TB) func(command ...string) map[string]any {
	t.Helper()
	if *reference == "" {
		t.Skip("this needs -reference, with the collections of the package ansible")
	}
	dir := t.TempDir()
	key, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err = errors.Join(err, os.WriteFile(filepath.Join(dir, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600)); err != nil {
		t.Fatal(err)
	}
	return func(words ...string) (results map[string]any) {
		t.Helper()
		command := exec.Command(words[0], append(words[1:], "../../testdata/workloads/collection-modules.yml", "-e", "root="+dir)...)
		command.Env = append(command.Environ(), "HOME="+dir, "XDG_CACHE_HOME="+cacheHome(), "ANSIBLE_PIPELINING=1", "PLAYWARDEN_ANSIBLE_CORE="+*reference)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", words[0], err, output)
		}
		data, err := os.ReadFile(filepath.Join(dir, "results.json"))
		if err = errors.Join(err, json.Unmarshal(data, &results)); err != nil {
			t.Fatal(err)
		}
		return results
	}
}

func TestCollectionModulesMatchTheReference(t *testing.T) {
	run := collectionModules(t)
	got, want := run("playwarden", "playbook"), run(*reference)
	if len(want) < 20 {
		t.Errorf("only %d modules ran", len(want))
	}
	for name := range want {
		if !reflect.DeepEqual(got[name], want[name]) {
			t.Errorf("%s\n got %v\nwant %v", name, got[name], want[name])
		}
	}
}

// BenchmarkCollectionModules starts from a target that has the files, as every run but the first does.
func BenchmarkCollectionModules(b *testing.B) {
	run := collectionModules(b)
	run("playwarden", "playbook")
	for _, command := range [][]string{{"playwarden", "playbook"}, {*reference}} {
		b.Run(filepath.Base(command[0]), func(b *testing.B) {
			for b.Loop() {
				run(command...)
			}
		})
	}
}

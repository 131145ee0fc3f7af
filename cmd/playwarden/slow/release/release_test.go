//go:build slow

package release

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

var wholeRelease = flag.Bool("whole-release", false, "build the release for every platform, and not only for this one")

var releaseTargets = regexp.MustCompile(`targets: \[(.*)\]`)

func readReleaseConfig(t *testing.T) (config string, targets []string) {
	data, err := os.ReadFile(testcmd.Path(".goreleaser.yaml"))
	listed := releaseTargets.FindSubmatch(data)
	if listed == nil {
		t.Fatalf("the release's targets were not found: %v", err)
	}
	return string(data), strings.Split(string(listed[1]), ", ")
}

// TestOtherPlatformsTypeCheck finds what a build for each system on the other processor would, in a small part of its time.
func TestOtherPlatformsTypeCheck(t *testing.T) {
	t.Parallel()
	_, targets := readReleaseConfig(t)
	repository := testcmd.Path(".")
	for _, target := range targets {
		goos, goarch, _ := strings.Cut(target, "_")
		if goarch == runtime.GOARCH {
			continue
		}
		ours := func(file string) bool { return strings.HasPrefix(file, repository+"/") }
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.NeedTypes | packages.NeedSyntax | packages.NeedImports | packages.NeedDeps,
			Env:  append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch),
			ParseFile: func(files *token.FileSet, name string, source []byte) (*ast.File, error) {
				file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
				if err == nil && !ours(name) {
					dropBodies(file)
				}
				return file, err
			},
		}, testcmd.Path("cmd/playwarden"))
		if err != nil {
			t.Fatal(err)
		}
		for p := range packages.Postorder(loaded) {
			for _, problem := range p.Errors {
				if problem.Kind != packages.TypeError || ours(problem.Pos) {
					t.Errorf("%s: %v", target, problem)
				}
			}
		}
	}
}

func dropBodies(file *ast.File) {
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
}

// buildRelease copies the working tree into a repository that has no tag and no remote, and builds there.
const buildRelease = `
(cd "$REPOSITORY" && git ls-files -zco --exclude-standard | tar -c --null --ignore-failed-read -T -) | tar -x
printf %s "$CONFIG" >.goreleaser.yaml
git init -q . && git -c user.name=Test -c user.email=test@example.test commit -q --allow-empty -m Test
goreleaser release --snapshot --clean >&2
cd dist && sha256sum -c checksums.txt
for archive in *.tar.gz; do tar -tf "$archive"; done
`

// useRelease runs on the host. Its machine may have Debian's ansible, whose files the package must leave alone.
const useRelease = `
deb=$(ls /tmp/playwarden_*.deb)
dpkg -i "$deb"
test -z "$(dpkg-deb -f "$deb" Conflicts Replaces Provides Breaks)"
test -z "$(dpkg-deb -c "$deb" | grep /ansible)"
playwarden version
dpkg-deb -c "$deb"
dpkg-deb --fsys-tarfile "$deb" | tar -xO ./usr/share/man/man1/playwarden-playbook.1.gz | zcat
dpkg-deb --fsys-tarfile "$deb" | tar -xO ./usr/share/doc/playwarden/THIRD-PARTY-NOTICES.txt | grep ^====
for run in first second; do
  playwarden playbook -i localhost, -c local -e bench_root=/srv /tmp/workloads/converge.yml </dev/null
done
# Any user finds the machine code that the installation has compiled.
runuser -u nobody -- env HOME=/nonexistent playwarden adhoc all -i localhost, -m debug --log-level debug </dev/null 2>&1 |
  grep 'found in the system cache: file=plugins.zip'
dpkg -P playwarden
test ! -e /var/cache/playwarden
test ! -e /usr/bin/playwarden
`

func TestTheReleaseInstallsAndRuns(t *testing.T) {
	t.Parallel()
	testcmd.Lab(t, "debian-hosts")
	testneed.Program(t, "goreleaser")
	if exec.Command("git", "ls-files", "--error-unmatch", "release_test.go").Run() != nil {
		testneed.Missing(t, "a Git clone")
	}
	config, targets := readReleaseConfig(t)
	if !*wholeRelease {
		targets = []string{"linux_" + runtime.GOARCH}
		config = releaseTargets.ReplaceAllString(config, "targets: ["+targets[0]+"]")
	}
	repository := testcmd.Path(".")
	dir := t.TempDir()
	run := func(args ...string) string {
		command := exec.CommandContext(t.Context(), args[0], args[1:]...)
		command.Dir, command.Stderr = dir, t.Output()
		command.Env = append(command.Environ(), "REPOSITORY="+repository, "CONFIG="+config, "SCRIPT="+useRelease)
		output, err := command.Output()
		if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return string(output)
	}

	built := run("sh", "-ec", buildRelease)
	for _, pattern := range []string{
		`\.tar\.gz: OK\n`, `/playwarden\n`, `/completions/playwarden\.bash\n`, `/completions/_playwarden\n`, `/completions/playwarden\.fish\n`,
		`/man/man1/playwarden-vault-edit\.1\.gz\n`, `/THIRD-PARTY-NOTICES\.txt\n`, `/docs/installing\.md\n`, `/docs/images/html-report\.png\n`,
	} {
		testcmd.WantCount(t, built, pattern, len(targets))
	}
	testcmd.WantCount(t, built, `_`+runtime.GOARCH+`\.deb: OK\n`, 1)

	used := run("testdata/lab/debian-hosts", "1", "sh", "-ec", `
on() { ssh -F none -i "$LAB/client" -o UserKnownHostsFile="$LAB/known_hosts" root@10.77.0.11 "$@"; }
tar -c -C dist $(cd dist && ls *_`+runtime.GOARCH+`.deb) -C ../testdata workloads | on tar -x -C /tmp
printf %s "$SCRIPT" | on sh -e`)
	for _, pattern := range []string{
		`playwarden version = 0\.0\.1-dev\n  commit = [0-9a-f]{40}\b`, `bash-completion/completions/playwarden\n`, `vendor-completions/_playwarden\n`,
		`vendor_completions\.d/playwarden\.fish\n`, `the first task with this name`, `== Go's runtime.*LICENSE`, `== github.com/tetratelabs/wazero .*NOTICE`,
		`ok=32 +changed=23 +unreachable=0 +failed=0`, `ok=30 +changed=0 +unreachable=0 +failed=0`,
	} {
		testcmd.WantCount(t, used, pattern, 1)
	}
}

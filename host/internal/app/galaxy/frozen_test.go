package galaxy

import (
	"os"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

// If this fails, mend the engine: users have such lock files, and the checksums in them must keep their meaning.
func TestFrozenLock(t *testing.T) {
	testneed.Program(t, "git")
	p := newProject(t)
	p.must(os.CopyFS(p.dir, os.DirFS(testcmd.Path("testdata/frozen/requirements-lock-v1"))))
	p.AddArchive("acme.motd", "1.0.0", true, []byte(p.read("motd.tar.gz")))
	p.AddArchive("acme.base", "1.0.0", false, []byte(p.read("acme-base-1.0.0.tar.gz")))
	p.publish("2.0.0")
	here := strings.NewReplacer("PROJECT", p.dir, "SERVER", p.URL)
	for _, name := range []string{"requirements.yml", "requirements.lock"} {
		p.write(name, here.Replace(p.read(name)))
	}
	p.install(Request{Locked: true}, "acme.motd:1.0.0 banner:v1 packed: acme.base:1.0.0 acme.web:1.0.0")
}

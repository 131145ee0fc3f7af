package ops

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/testing/testfuzz"
)

// Whatever a path says, a read under a narrowed grant never returns a file outside it.
func FuzzNarrowedRead(f *testing.F) {
	dir := f.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	if err := cmp.Or(
		os.MkdirAll(at("a/b"), 0o700), os.WriteFile(at("a/f"), []byte("inside"), 0o600), os.WriteFile(at("f"), []byte("outside"), 0o600),
		os.Symlink("..", at("a/u")), os.Symlink("..", at("a/b/u")), os.Symlink(dir, at("a/t")), os.Symlink("l", at("a/l")),
	); err != nil {
		f.Fatal(err)
	}
	testfuzz.Seed(f, "a/b/u/b/../b/u/f", "a/u/a/t/a/./b/u/u/f", "a/b/../b//../u/a/l/../f")
	f.Fuzz(func(t *testing.T, path []byte) {
		batch := Batch{Dir: dir, Scopes: []Scope{{Read: []string{at("a")}}}, Ops: []abi.Op{{Read: &abi.Read{Path: string(path)}}}}
		reply := Machine{}.Run(t.Context(), batch)[0]
		if reply.Error == nil && string(reply.Data) != "inside" || reply.Error != nil && string(path) == "a/b/u/b/../b/u/f" {
			t.Errorf("%q gave %q, %v", path, reply.Data, reply.Error)
		}
	})
}

// Links can lead the kernel to a place whose own path is too long to look at.
func TestAPlaceThatCannotBeNamedIsOutside(t *testing.T) {
	dir, long := t.TempDir(), strings.Repeat("d", 250)
	path := filepath.Join(dir, "granted")
	err := cmp.Or(os.Mkdir(path, 0o700), os.WriteFile(filepath.Join(dir, "secret"), nil, 0o600))
	for range 18 {
		err = cmp.Or(err, os.Mkdir(path+"/"+long, 0o700), os.Symlink(long, path+"/s"))
		path += "/s"
	}
	if err = cmp.Or(err, os.Symlink(dir, path+"/out")); err != nil {
		t.Fatal(err)
	}
	batch := Batch{Scopes: []Scope{{Read: []string{dir + "/granted"}}}, Ops: []abi.Op{{Read: &abi.Read{Path: path + "/out/secret"}}}}
	if reply := (Machine{}).Run(t.Context(), batch)[0]; reply.Error == nil || reply.Error.Code != CodeOutside {
		t.Errorf("got %+v", reply)
	}
}

func TestNarrowedHosts(t *testing.T) {
	f := fence{Scope: Scope{Network: []string{"API.example.test:443", "*.cdn.test", "[::1]:80"}}}
	for _, c := range []struct {
		host    string
		port    int
		granted bool
	}{
		{"api.example.test.", 443, true}, {"api.example.test", 80, false}, {"api.example.test.evil.test", 443, false},
		{"a.b.cdn.test", 1, true}, {"cdn.test", 1, false}, {"evilcdn.test", 1, false}, {"::1%.cdn.test", 1, false},
		{"::1", 80, true}, {"", 80, false},
	} {
		if err := f.dials(c.host, c.port); (err == nil) != c.granted {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestANarrowedWriteStaysPlainAndInPlace(t *testing.T) {
	f := newFolder(t, "mkdir free; touch motd free/plain free/suid; chmod 4755 free/suid; ln -s suid free/link")
	f.Scopes = []Scope{{Write: []string{f.Dir + "/motd", f.Dir + "/free"}}}
	for _, op := range []abi.Op{
		{Write: &abi.Write{Path: "motd", Attrs: mode(0o4755)}},
		{Write: &abi.Write{Path: "free/new", Attrs: mode(0o2755)}},
		{Write: &abi.Write{Path: "free/suid"}},
		{Write: &abi.Write{Path: "free/link", Backup: true}},
		{Write: &abi.Write{Path: "motd", Backup: true}},
		{Change: &abi.Change{Path: "free/plain", Attrs: mode(0o4755)}},
		{Link: &abi.Link{Path: "free/twin", Target: "free/suid", Hard: true}},
		{Link: &abi.Link{Path: "beside", Target: "motd"}},
		{Rename: &abi.Rename{From: "motd", To: "beside"}},
		{Temp: &abi.Temp{Dir: "."}},
	} {
		f.fails(op, CodeOutside)
	}
	f.do(abi.Op{Write: &abi.Write{Path: "motd", Attrs: mode(0o755)}})
	f.do(abi.Op{Write: &abi.Write{Path: "free/plain", Backup: true}})
	f.do(abi.Op{Change: &abi.Change{Path: "free", Attrs: mode(0o2755)}})
	f.Scopes = nil
	f.want(f.sh("ls; find . -type f -perm -4000; find . -type f -perm -2000"), "free motd ./free/suid")
}

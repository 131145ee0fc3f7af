package modcall

import (
	"crypto/sha1"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/format/vault"
)

const copyOps = `"src":"a","ops":[{"source":{"option":"src"}},{"write":{"path":"copy","handle":1}}]`

func sum(text string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(text))) }

func TestSourceFollowsTheFile(t *testing.T) {
	b := newBench(t, everything...)
	locked, err := vault.Encrypt([]byte("plain"), []byte(vaultPassword), "", nil)
	b.check(err)
	for i, c := range []struct{ stored, want string }{{"one", "one"}, {"two", "two"}, {string(locked), "plain"}} {
		b.write("files/a", c.stored)
		b.check(os.Chtimes(filepath.Join(b.Dir, "files/a"), time.Time{}, time.Unix(int64(i+1), 0)))
		if file := b.replies(copyOps)[0].File; file.Checksum != sum(c.want) || file.Size != int64(len(c.want)) {
			t.Errorf("%q is described as %+v", c.want, file)
		}
		b.wantFile("copy", c.want)
	}
	replies := b.replies(`"src":"a","ops":[{"source":{"option":"src","keep_vault":true}},{"read":{"handle":1,"offset":1,"length":7}}]`)
	if got := string(replies[1].Data); got != "ANSIBLE" {
		t.Errorf("a vault that is kept reads as %q", got)
	}
}

func TestMissingSourceSkipsWhatFollows(t *testing.T) {
	replies := newBench(t, everything...).replies(copyOps)
	if first := replies[0].Error; first.Code != abi.CodeNotFound || !strings.Contains(first.Message, "files/a") {
		t.Errorf("got %+v", first)
	}
	if replies[1].Error.Code != abi.CodeSkipped {
		t.Errorf("the write gave %+v", replies[1])
	}
}

func TestSourceFolderKeepsLinksThatCannotBeFollowed(t *testing.T) {
	b := newBench(t, everything...)
	b.write("files/tree/sub/a", "x")
	for name, target := range map[string]string{"sub/up": "..", "dangling": "nowhere", "to-a": "sub/a"} {
		b.check(os.Symlink(target, filepath.Join(b.Dir, "files/tree", name)))
	}
	var got []string
	for _, file := range b.replies(`"src":"tree/","ops":[{"source":{"option":"src"}}]`)[0].Files {
		got = append(got, file.Path+" "+string(file.Type))
	}
	if want := []string{"dangling link", "sub directory", "sub/a file", "sub/up link", "to-a file"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func fetchArgs(dest, path string, flat bool) string {
	return fmt.Sprintf(`"dest":%q,"ops":[{"fetch":{"option":"dest","path":%q,"flat":%t}}]`, dest, path, flat)
}

func TestFetchPlaces(t *testing.T) {
	b := newBench(t, everything...)
	b.write("etc/motd", "hi")
	for want, args := range map[string]string{
		"out/web1/etc/motd":              fetchArgs("out", "etc/motd", false),
		"out/web1" + b.Dir + "/etc/motd": fetchArgs("out", b.Dir+"/etc/motd", false),
		"flat/motd":                      fetchArgs("flat/", "etc/motd", true),
		"named/greeting":                 fetchArgs("named/greeting", "etc/motd", true),
	} {
		if reply := b.replies(args)[0]; reply.Error != nil || reply.File.Path != filepath.Join(b.Dir, want) || reply.File.Checksum != sum("hi") {
			t.Errorf("%s gave %+v, %+v", args, reply.File, reply.Error)
		}
		b.wantFile(want, "hi")
	}
	if reply := b.replies(fetchArgs("named/greeting", "missing", true))[0]; reply.Error == nil || reply.Error.Code != abi.CodeNotFound {
		t.Errorf("fetching a missing file gave %+v", reply)
	}
	b.wantFile("named/greeting", "hi")
	if left, _ := os.ReadDir(filepath.Join(b.Dir, "named")); len(left) != 1 {
		t.Errorf("a failed fetch left %v", left)
	}
}

func TestFetchVerifies(t *testing.T) {
	b := newBench(t, everything...)
	b.write("motd", "hi")
	const args = `"dest":"copy","ops":[{"fetch":{"option":"dest","path":%q,"flat":true,"verify":true}}]`
	reply := b.replies(fmt.Sprintf(args, "motd"))[0]
	if len(reply.Files) != 1 || reply.Files[0].Checksum != sum("hi") || reply.File.Checksum != sum("hi") {
		t.Errorf("got %+v", reply)
	}
	if reply := b.replies(fmt.Sprintf(args, "missing"))[0]; reply.Error == nil || reply.Error.Code != abi.CodeNotFound {
		t.Errorf("fetching a missing file gave %+v", reply)
	}
	b.wantFile("copy", "hi")
	if runtime.GOOS == "linux" {
		const neverTheSame = "/proc/sys/kernel/random/uuid"
		if reply := b.replies(fmt.Sprintf(args, neverTheSame))[0]; len(reply.Files[0].Checksum) != 40 || reply.Files[0].Checksum == reply.File.Checksum {
			t.Errorf("a file that changes gave %+v and %+v", reply.Files, reply.File)
		}
	}
}

func TestFetchStaysInItsFolder(t *testing.T) {
	b := newBench(t, everything...)
	b.write("a", "x")
	b.write("linked/a", "x")
	b.write("out/web1/keep", "")
	b.write("elsewhere/keep", "")
	b.check(os.Symlink("../../elsewhere", filepath.Join(b.Dir, "out/web1/linked")))
	for _, c := range []struct{ host, path string }{
		{"web1", "../" + filepath.Base(b.Dir) + "/a"}, {"../elsewhere", "a"}, {"web1", "linked/a"},
	} {
		b.Host = c.host
		if reply := b.replies(fetchArgs("out", c.path, false))[0]; reply.Error == nil {
			t.Errorf("%s from %s went to %s", c.path, c.host, reply.File.Path)
		}
	}
	b.wantAbsent("elsewhere/a")
}

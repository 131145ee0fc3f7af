package modcall

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/testing/testneed"
)

func TestNetworkOperationsNeedTheirCapabilities(t *testing.T) {
	all := append(slices.Clone(everything), abi.CapNetwork, abi.CapRsync)
	for op, lacking := range map[string]abi.Capability{
		`{"http":{}}`:                              abi.CapNetwork,
		`{"connect":{}}`:                           abi.CapNetwork,
		`{"http":{"from":"a"}}`:                    abi.CapRead,
		`{"http":{"netrc":true}}`:                  abi.CapRead,
		`{"http":{"beside":"a"}}`:                  abi.CapWrite,
		`{"http":{"socket":"a"}}`:                  abi.CapWrite,
		`{"rsync":{"option":"src"}}`:               abi.CapRsync,
		`{"rsync":{"path":"a"}}`:                   abi.CapExecute,
		`{"exec":{"argv":["true"],"terminal":{}}}`: abi.CapExecute,
	} {
		b := newBench(t, slices.DeleteFunc(slices.Clone(all), func(c abi.Capability) bool { return c == lacking })...)
		b.wantError(`"ops":[`+op+`]`, `the capability "`+string(lacking)+`"`)
	}
}

func TestDownloadsEndWithTheCall(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("abc")) }))
	defer server.Close()
	b := newBench(t, abi.CapNetwork, abi.CapWrite)
	reply := b.replies(`"ops":[{"http":{"url":"` + server.URL + `","no_proxy":true,"beside":"a.deb","checksums":["md5"]}}]`)[0]
	if !strings.HasSuffix(reply.Path, "a.deb") || reply.HTTP.Size != 3 || reply.HTTP.Checksums[0] != "900150983cd24fb0d6963f7d28e17f72" {
		t.Errorf("the download gave %+v, %+v", reply, reply.HTTP)
	}
	b.wantAbsent(filepath.Base(reply.Path))
}

func TestRsyncKeepsToTheUsersPath(t *testing.T) {
	testneed.Program(t, "rsync")
	b := newBench(t, abi.CapRsync, abi.CapController, abi.CapExecute)
	b.write("files/a", "x")
	push := func(fields string) string { return `{"rsync":{"option":"src","path":"made"` + fields + `}}` }
	for _, flag := range []string{
		"--rsh=sh", "-e", "-avesh", "--log-file=made", "--files-from=a", "--filter=merge a", "--write-batch=made", "files/a",
		"--exclude", "--keep-dirlinks", "--remove-source-files", "--archive=x",
	} {
		b.wantError(`"src":"a","ops":[`+push(`,"flags":["`+flag+`"]`)+`]`, "may not choose")
	}
	b.wantError(`"dest":"made","ops":[{"rsync":{"option":"dest","path":"a","pull":true,"flags":["--link-dest=files"]}}]`, "may not choose")
	b.wantError(`"src":"a","ops":[`+push(`,"pull":true`)+`]`, "does not declare")
	b.wantError(`"ops":[`+push("")+`]`, "the task does not set")
	for _, words := range []string{`["files/a"]`, `["-v","-e","sh"]`, `["-ave sh"]`, `["--rsh=sh"]`, `["-v","--"]`} {
		if reply := b.replies(`"src":"a","words":` + words + `,"ops":[` + push(`,"user_flags":"words"`) + `]`)[0]; reply.Error == nil {
			t.Errorf("the flags %s were accepted", words)
		}
	}
	b.Check = true
	if reply := b.replies(`"src":"a","ops":[` + push("") + `]`)[0]; reply.Exit == nil || reply.Exit.Code != 0 {
		t.Errorf("a dry run gave %+v", reply)
	}
	b.wantAbsent("made")
	b.Check = false
	b.wantError(`"src":"a","ops":[`+push("")+`,`+push("")+`]`, "twice")
	b.wantFile("made", "x")
}

func TestRsyncPathsKeepTheirMeaning(t *testing.T) {
	testneed.Program(t, "rsync")
	for src, want := range map[string]string{"tree": "tree/deep/a", "tree/": "deep/a", "tree/.": "deep/a", "tree/deep/..": "deep/a"} {
		b := newBench(t, abi.CapRsync, abi.CapController, abi.CapExecute)
		b.write("files/tree/deep/a", "x")
		b.check(os.Mkdir(filepath.Join(b.Dir, "-a:b"), 0o700))
		b.replies(`"src":"` + src + `","ops":[{"rsync":{"option":"src","path":"-a:b","flags":["--archive"]}}]`)
		b.wantFile("-a:b/"+want, "x")
	}
}

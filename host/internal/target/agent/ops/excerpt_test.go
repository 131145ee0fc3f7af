package ops

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

func numberedLines(t *testing.T) (path, content string) {
	t.Helper()
	var lines strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&lines, "Line %d\n", i)
	}
	path = filepath.Join(t.TempDir(), "lines")
	if err := os.WriteFile(path, []byte(lines.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path, lines.String()
}

func replyTo(t *testing.T, op abi.Op, scopes ...Scope) abi.Reply {
	t.Helper()
	return Machine{}.Run(t.Context(), Batch{Ops: []abi.Op{op}, Scopes: scopes})[0]
}

func TestAnExcerptIsSmallAndJoinsToTheFile(t *testing.T) {
	path, content := numberedLines(t)
	search := &abi.Search{Needles: []string{"LINE 54321"}, AnyCase: true, Lines: []string{"Line 700"}}
	reply := replyTo(t, abi.Op{Read: &abi.Read{Path: path, Search: search}})
	if reply.File == nil || reply.Data != nil {
		t.Fatalf("there is no excerpt: %v", reply.Error)
	}
	var text string
	for _, part := range reply.File.Excerpt.Parts {
		text += part.Text
	}
	for _, line := range []int{0, 692, 708, 54313, 54329, 99999} {
		if !strings.Contains(text, fmt.Sprintf("Line %d\n", line)) {
			t.Errorf("the excerpt lacks line %d", line)
		}
	}
	if len(text) > 1000 {
		t.Errorf("the excerpt has %d bytes", len(text))
	}
	rewrite := abi.Op{Write: &abi.Write{Path: path, Join: reply.File.Excerpt}}
	reply = replyTo(t, rewrite)
	if now, _ := os.ReadFile(path); reply.Error != nil || string(now) != content {
		t.Fatalf("the parts are not the file: %v", reply.Error)
	}

	for _, changed := range []string{"a new first line\n" + content, content[:len(content)/4]} {
		if err := os.WriteFile(path, []byte(changed), 0o600); err != nil {
			t.Fatal(err)
		}
		reply = replyTo(t, rewrite)
		if now, _ := os.ReadFile(path); reply.Error == nil || reply.Error.Code != abi.CodeChanged || string(now) != changed {
			t.Errorf("the parts of a file that has changed gave %v", reply.Error)
		}
	}
}

func TestASearchThatSparesLittleIsAPlainRead(t *testing.T) {
	path, content := numberedLines(t)
	for _, needle := range []string{"Line", "", "7\nLine"} {
		reply := replyTo(t, abi.Op{Read: &abi.Read{Path: path, Search: &abi.Search{Needles: []string{needle}}}})
		if reply.File != nil || string(reply.Data) != content {
			t.Errorf("%q gives %d bytes, and %v", needle, len(reply.Data), reply.Error)
		}
	}
}

func TestPartsStayWithinAGrant(t *testing.T) {
	path, _ := numberedLines(t)
	own := t.TempDir()
	join := &abi.Content{Parts: []abi.Part{{Text: "a"}, {From: path}}}
	for _, op := range []abi.Op{{Stat: &abi.Stat{Join: join, Checksum: "md5"}}, {Write: &abi.Write{Path: own + "/copy", Join: join}}} {
		reply := replyTo(t, op, Scope{Read: []string{own}, Write: []string{own}})
		if reply.Error == nil || reply.Error.Code != CodeOutside {
			t.Errorf("%s gives %v", Inspect(op).Name, reply.Error)
		}
	}
}

func TestAFolderIsListedInPages(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a", "b", "c", "d"} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for after, want := range map[string]string{"": "ab", "a": "bc", "c": "d", "d": ""} {
		got := ""
		for _, file := range replyTo(t, abi.Op{Walk: &abi.Walk{Path: dir, Depth: 1, Page: 2, After: after}}).Files {
			got += filepath.Base(file.Path)
		}
		if got != want {
			t.Errorf("after %q come %q, want %q", after, got, want)
		}
	}
}

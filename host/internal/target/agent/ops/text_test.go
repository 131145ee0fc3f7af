package ops

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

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

func TestAnEditHoldsToWhatWasSearched(t *testing.T) {
	path, content := numberedLines(t)
	query := abi.Query{Pattern: abi.Pattern{Regexp: `(?i)^LINE 5432\d`, In: abi.InLines}, Last: true, Quote: true}
	found := replyTo(t, abi.Op{Read: &abi.Read{Path: path, Search: &abi.Search{Query: query}}})
	if found.Text == nil || string(found.Data) != "Line 54329\n" || found.Text.Size != int64(len(content)) {
		t.Fatalf("the search gave %+v", found)
	}
	edit := &abi.Edit{Stretch: abi.Stretch{From: found.Text.Match.Start, To: &found.Text.Match.End}, Text: "new\n", Seen: found.Text.Seen}
	write := abi.Op{Write: &abi.Write{Path: path, Join: &abi.Content{Parts: []abi.Part{{From: path, Edit: edit}}}}}
	edited := strings.Replace(content, "Line 54329\n", "new\n", 1)
	for meanwhile, want := range map[string]string{
		content: edited, content + "appended": edited + "appended",
		"first\n" + content: "", content[:len(content)-1]: "", strings.Replace(content, "Line 9", "line 9", 1): "",
	} {
		if err := os.WriteFile(path, []byte(meanwhile), 0o600); err != nil {
			t.Fatal(err)
		}
		reply := replyTo(t, write)
		now, _ := os.ReadFile(path)
		refused := reply.Error != nil && reply.Error.Code == abi.CodeChanged
		if refused != (want == "") || string(now) != cmp.Or(want, meanwhile) {
			t.Errorf("a file of %d bytes gave %v, and now has %d", len(meanwhile), reply.Error, len(now))
		}
	}
}

func TestAnEditOfEveryLineAllocatesOnlyTheText(t *testing.T) {
	path, content := numberedLines(t)
	edit := &abi.Edit{Each: &abi.Pattern{Regexp: `^(\w+) (\d+)$`, Multiline: true}, Text: `\2 \1`}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	reply := replyTo(t, abi.Op{Write: &abi.Write{Path: path, Join: &abi.Content{Parts: []abi.Part{{From: path, Edit: edit}}}}})
	runtime.ReadMemStats(&after)
	count, size := after.Mallocs-before.Mallocs, int(after.TotalAlloc-before.TotalAlloc)
	// Under the race detector, a buffer that grows is allocated twice.
	if reply.Count != 100_000 || count > 2000 || size > 3*len(content) {
		t.Errorf("%d replacements took %d allocations of %d bytes: %v", reply.Count, count, size, reply.Error)
	}
}

func TestARunawayPatternEndsItsBatch(t *testing.T) {
	usual := patience
	defer func() { patience = usual }()
	patience = 10 * time.Millisecond
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(strings.Repeat("a", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	pattern := abi.Pattern{Regexp: `(a+)+\d`}
	edit := abi.Edit{Each: &pattern}
	for _, op := range []abi.Op{
		{Read: &abi.Read{Path: path, Search: &abi.Search{Query: abi.Query{Pattern: pattern}}}},
		{Preview: &abi.Preview{Path: path, Edit: edit}},
		{Write: &abi.Write{Path: path, Join: &abi.Content{Parts: []abi.Part{{From: path, Edit: &edit}}}}},
	} {
		if reply := replyTo(t, op); reply.Error == nil || reply.Error.Code != abi.CodeTimeout {
			t.Errorf("%s gives %v", Inspect(op).Name, reply.Error)
		}
	}
}

func TestBulkWorkStaysWithinAGrant(t *testing.T) {
	path, _ := numberedLines(t)
	own := t.TempDir()
	join := &abi.Content{Parts: []abi.Part{{Text: "a"}, {From: path}}}
	for _, op := range []abi.Op{
		{Stat: &abi.Stat{Join: join, Checksum: "md5"}}, {Write: &abi.Write{Path: own + "/copy", Join: join}},
		{Preview: &abi.Preview{Path: path}}, {Read: &abi.Read{Path: path, Search: new(abi.Search)}},
		{ChangeTree: &abi.ChangeTree{Path: filepath.Dir(path), Mode: "0"}},
	} {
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

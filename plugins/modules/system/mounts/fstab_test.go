package mounts

import (
	"testing"

	"github.com/playwarden/playwarden/plugins/modules/shared/mounttable"
)

func TestFstab(t *testing.T) {
	entry := mounttable.Entry{Source: "#a&b", Point: `/m n\`, Type: "fuse", Options: "ro", Dump: "0", Passno: "0"}
	const line, others = `\043a\046b /m\040n\134 fuse ro 0 0` + "\n", "# /m\n\n/dev/a\t/m  ext4 defaults\r\nnonsense\n"
	const spaced = `\043a&b   /m\040n\134/ fuse ro 0 0 # kept` + "\n"
	for _, test := range []struct{ before, with, without string }{
		{others, others + line, others},
		{"junk", "junk\n" + line, "junk"},
		{spaced + others, spaced + others, others},
		{`x /m\040n\134 xfs rw` + "\n" + others, line + others, others},
	} {
		if got := withEntry(test.before, entry); got != test.with {
			t.Errorf("adding to %q: got %q, want %q", test.before, got, test.with)
		}
		if got := withoutEntry(test.before, entry); got != test.without {
			t.Errorf("removing from %q: got %q, want %q", test.before, got, test.without)
		}
	}
}

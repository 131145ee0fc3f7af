package modcall

import (
	"bytes"
	"strings"
	"testing"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

func TestLargeFieldsAreAttachedOrHeld(t *testing.T) {
	large := bytes.Repeat([]byte("ab\n"), leastAttached)
	replies := []abi.Reply{{Data: large}, {Exit: &abi.Exit{Stdout: large, Stderr: []byte("small")}}}
	var b bulk
	attached := b.detach(replies, []int{1})
	if len(attached) != 2 || attached[0].Held != 0 || attached[1].Held != 1 || len(b.replies) != 1 {
		t.Fatalf("the attachments are %v", attached)
	}
	if replies[0].Data != nil || replies[1].Exit.Stdout != nil || string(replies[1].Exit.Stderr) != "small" {
		t.Errorf("the replies are %v", replies)
	}

	output := []byte(`{"stdout": "", "playwarden_held": {"stdout": {"held": 1, "form": "trimmed"}}}`)
	result, err := parseResult("m", output, nil, &b)
	if lines, _ := value.Seq(result.Value("stdout_lines")); err != nil || len(lines) != leastAttached || result.Has(abi.KeyHeld) {
		t.Fatalf("the result has %d lines: %v", len(lines), err)
	}
	if _, err := parseResult("m", output, nil, &b); err == nil || !strings.Contains(err.Error(), "nothing that is held") {
		t.Errorf("a second use gives %v", err)
	}
}

func TestAnAttachmentNeedsItsWrite(t *testing.T) {
	for _, a := range []abi.Attachment{{Index: -1}, {Index: 2}, {Index: 0, Field: abi.FieldData}, {Index: 1, Field: abi.FieldStdout}} {
		b := bulk{request: abi.BulkRequest{Attached: []abi.Attachment{a}}}
		b.request.Ops = []abi.Op{{Read: &abi.Read{}}, {Write: &abi.Write{}}}
		if b.attach([]byte("x")) == nil {
			t.Errorf("%v was taken", a)
		}
	}
}

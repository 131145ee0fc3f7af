package attrs

import (
	"encoding/json"
	"testing"

	"github.com/playwarden/playwarden/abi"
)

func TestPlan(t *testing.T) {
	extents := uint32(0x80000)
	plain := abi.File{Type: abi.Regular, Mode: 0o644, Flags: &extents}
	setuid := abi.File{Type: abi.Regular, Mode: 0o4755}
	labelled := abi.File{Type: abi.Regular, Context: "u:r:t:s0:c1"}
	for _, test := range []struct {
		args string
		file abi.File
		want string
	}{
		{`{"mode":"0644","setype":"x","attributes":"-i"}`, plain, `{}`},
		{`{"mode":"g+w"}`, plain, `{"mode":436}`},
		{`{"mode":"0600","owner":"app"}`, abi.File{Type: abi.Symlink, Mode: 0o777}, `{"uid":7}`},
		{`{"mode":"4755","owner":"app"}`, setuid, `{"mode":2541,"uid":7}`},
		{`{"mode":"o-x","owner":"app"}`, setuid, `{"mode":492,"uid":7}`},
		{`{"setype":"web_t"}`, labelled, `{"context":"u:r:web_t:s0:c1"}`},
		{`{"selevel":"s0:c1"}`, labelled, `{}`},
		{`{"attributes":"i"}`, plain, `{"flags":524304}`},
		{`{"attributes":""}`, plain, `{}`},
		{`{"attributes":"+?"}`, plain, "error"},
		{`{"setype":"_default"}`, labelled, "error"},
		{`{"group":"missing"}`, plain, "error"},
	} {
		s := Setter{ids: &abi.Reply{Owner: &abi.Owner{UID: 7, GID: -1, Umask: 0o022}}}
		if err := json.Unmarshal([]byte(test.args), &s.args); err != nil {
			t.Fatal(err)
		}
		got := []byte("error")
		if p, err := s.Plan(&test.file); err == nil {
			got, _ = json.Marshal(p.Attrs)
			if p.Changes() != (test.want != "{}") {
				t.Errorf("%s: Changes() = %v", test.args, p.Changes())
			}
		}
		if string(got) != test.want {
			t.Errorf("%s: got %s, want %s", test.args, got, test.want)
		}
	}
}

package filemode

import (
	"encoding/json"
	"testing"
)

func TestApply(t *testing.T) {
	for _, test := range []struct {
		json   string
		old    uint32
		folder bool
		want   string
	}{
		{`"0644"`, 0o777, false, "0644"}, {`"755"`, 0, false, "0755"}, {`"0o755"`, 0, false, "0755"},
		{`420`, 0, false, "0644"}, {`644`, 0, false, "01204"}, {`65535`, 0, false, "07777"}, {`0`, 0o644, false, "0000"},
		{`""`, 0o640, false, "0640"}, {`null`, 0o640, false, "0640"},
		{`"=r"`, 0o755, false, "0444"}, {`"+w"`, 0o444, false, "0644"}, {`"a+w"`, 0o444, false, "0666"},
		{`"a+t"`, 0o555, false, "01555"}, {`"u+s,g=u"`, 0o1515, false, "05555"}, {`"o=g-x"`, 0o5555, false, "04554"},
		{`"="`, 0o4554, false, "0000"}, {`"u=rw,+X"`, 0, false, "0600"}, {`"u=rw,+X"`, 0, true, "0711"},
		{`"u=rwx,g=rX"`, 0o600, false, "0750"}, {`"ug+s,u=r"`, 0o600, false, "02400"}, {`"go-rwx+r"`, 0o2477, false, "02444"},
		{`"g=rx"`, 0o2770, true, "0750"}, {`"o+s,u+t"`, 0o644, false, "0644"},
	} {
		var mode Mode
		if err := json.Unmarshal([]byte(test.json), &mode); err != nil {
			t.Fatal(err)
		}
		if got, err := mode.Apply(test.old, test.folder, 0o022); err != nil || Format(got) != test.want {
			t.Errorf("%s on %o gives %s, %v; want %s", test.json, test.old, Format(got), err, test.want)
		}
	}
}

func TestInvalid(t *testing.T) {
	for _, text := range []string{"u=q", "999", "x+r", "ua+r", "u=r, g=r", "preserve", "-644", "uxg=r", "u=rqw"} {
		if got, err := Parse(text).Apply(0, false, 0); err == nil {
			t.Errorf("%q gives %o", text, got)
		}
	}
	for _, text := range []string{"1.5", "[]", "true", "-1"} {
		if json.Unmarshal([]byte(text), new(Mode)) == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

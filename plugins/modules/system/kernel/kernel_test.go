package kernel

import "testing"

func TestSysctlEdit(t *testing.T) {
	for _, test := range []struct{ state, before, after string }{
		{present, "", "a.b=1\n"},
		{present, " x = 2 \r\n# \xff\n\nx=3", " x = 2 \r\n# \xff\n\nx=3\na.b=1\n"},
		{present, "a.b = 1\n", "a.b = 1\n"},
		{present, "a.b=0\na.b=1\n", "a.b=0\na.b=1\n"},
		{present, "#a.b=0\na.b=1\na.bc = 5\na.b=0\n", "#a.b=0\na.b=1\na.bc = 5\n"},
		{"absent", "a.b=1\nx = 1\n a.b = 2", "x = 1\n"},
		{"absent", "x = 1", "x = 1"},
	} {
		a := sysctlArgs{Name: "a.b", Value: "1", State: test.state}
		if got := a.edit(test.before); got != test.after {
			t.Errorf("%s in %q: got %q, want %q", test.state, test.before, got, test.after)
		}
	}
}

func TestSysctlRefusesASecondSetting(t *testing.T) {
	for _, a := range []sysctlArgs{{Name: "a=1\nb", Value: "1"}, {Name: "a", Value: "1\nb=2"}} {
		if a.State = present; a.tidy() == nil {
			t.Errorf("accepted %+v", a)
		}
	}
}

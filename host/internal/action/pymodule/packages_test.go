package pymodule

import "testing"

func TestWhichModulesManagePackages(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{"community.general.zypper_repository", "", true},
		{"community.general.openbsd_pkg", "", true},
		{"mine", "tool = module.get_bin_path('apt-get')", true},
		{"mine", "#!/bin/sh\n  dpkg -i $file", true},
		{"mine", "try:\n    import dnf", true},
		{"snapshot", "import pipes\nadapt('gemstone')", false},
	} {
		if got := newModule(c.name, "", "m.py", []byte(c.text)).managesPackages(); got != c.want {
			t.Errorf("%+v", c)
		}
	}
}

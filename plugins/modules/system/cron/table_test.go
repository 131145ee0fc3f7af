package cron

import "testing"

func TestEdit(t *testing.T) {
	const job = "#Ansible: a\n@daily run\n"
	present := args{Name: "a", Job: new("run"), SpecialTime: "daily"}
	twoLines := args{Name: "a", Job: new("run\n@daily more\n"), SpecialTime: "daily"}
	for name, c := range map[string]struct {
		args
		before, after string
	}{
		"add":                 {present, "X=1", "X=1\n" + job},
		"replace":             {present, "#Ansible: a\nold\nother\n", job + "other\n"},
		"adopt":               {present, "@daily run\nother\n", job + "other\n"},
		"leave another's":     {present, "#Ansible: b\n@daily run\n", "#Ansible: b\n@daily run\n" + job},
		"name without a job":  {present, "#Ansible: a\n#Ansible: b\nold\n", job + "#Ansible: b\nold\n"},
		"two lines stay":      {twoLines, job + "@daily more\n", job + "@daily more\n"},
		"remove every copy":   {args{Name: "a", State: "absent"}, job + "other\n" + job, "other\n"},
		"variable goes first": {args{Name: "V", Env: true, Job: new("1")}, job, "V=\"1\"\n" + job},
		"variable after":      {args{Name: "V", Env: true, Job: new("1"), InsertAfter: "A"}, "A=1\nAB=2\n", "A=1\nV=\"1\"\nAB=2\n"},
		"variable is literal": {args{Name: "A.", Env: true, State: "absent"}, "AB=2\n", "AB=2\n"},
	} {
		if got, err := c.edit(parseTable(c.before)); err != nil || got.String() != c.after {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.after)
		}
	}
}

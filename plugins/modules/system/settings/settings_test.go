package settings

import (
	"reflect"
	"testing"
)

func TestParseRedHatLinkGroup(t *testing.T) {
	got := parseLinkGroup(`java - status is manual.
 link currently points to /jvm/17/java
/jvm/17/java - family java-17.x86_64 priority 1700
 follower keytool: /jvm/17/keytool
 slave policytool: (null)
/jvm/old - 8/java - priority -1
Current ` + "`best'" + ` version is /jvm/17/java.
`)
	want := &linkGroup{manual: true, current: "/jvm/17/java", members: map[string]*member{
		"/jvm/17/java":      {1700, "java-17.x86_64", []subcommand{{Name: "keytool", Path: "/jvm/17/keytool"}}},
		"/jvm/old - 8/java": {priority: -1},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSwitchLocale(t *testing.T) {
	for _, test := range []struct {
		on            bool
		before, after string
	}{
		{true, "#  en_US.UTF-8 UTF-8\n#en_US.UTF-8 UTF-8  \n#en_US ISO-8859-1\n", "#  en_US.UTF-8 UTF-8\nen_US.UTF-8 UTF-8\n#en_US ISO-8859-1\n"},
		{true, "# en_US.UTF-8 UTF-8\nen_US.UTF-8  UTF-8", "# en_US.UTF-8 UTF-8\nen_US.UTF-8  UTF-8"},
		{true, "# en_US.UTF-8 is the usual one", "# en_US.UTF-8 is the usual one\nfallback\n"},
		{false, "en_US.UTF-8 UTF-8\nen_US ISO-8859-1\n", "# en_US.UTF-8 UTF-8\nen_US ISO-8859-1\n"},
	} {
		if got := switchLocale(test.before, "en_US.utf8", "fallback", test.on); got != test.after {
			t.Errorf("%q: got %q, want %q", test.before, got, test.after)
		}
	}
}

package prepare

import (
	"maps"
	"slices"
	"strings"
)

// Profile has, for each function's name, the sorted names of the plugins that usually run it. One that is out of date
// only costs time.
type Profile map[string][]string

// As text, a profile is a list of functions under each line that names their users.
const (
	usersPrefix = "used by "
	heading     = "# Written by host/internal/tools/profile: see docs/sandbox.md.\n"
)

// ParseProfile reads what String wrote.
func ParseProfile(text string) Profile {
	profile := Profile{}
	var users []string
	for line := range strings.Lines(text) {
		if names, ok := strings.CutPrefix(line, usersPrefix); ok {
			users = strings.Fields(names)
		} else if function, ok := strings.CutPrefix(line, "\t"); ok {
			profile[strings.TrimSpace(function)] = users
		}
	}
	return profile
}

func (p Profile) String() string {
	byUsers := map[string]string{}
	for _, function := range slices.Sorted(maps.Keys(p)) {
		byUsers[strings.Join(p[function], " ")] += "\t" + function + "\n"
	}
	text := heading
	for _, users := range slices.Sorted(maps.Keys(byUsers)) {
		text += usersPrefix + users + "\n" + byUsers[users]
	}
	return text
}

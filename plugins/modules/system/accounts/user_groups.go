package accounts

import (
	"fmt"
	"slices"
	"strings"
)

// findGroups looks up every group that matters, so that a missing one fails the task before anything is changed.
func (u *user) findGroups() error {
	var keys []string
	if u.Groups != nil {
		for key := range strings.SplitSeq(strings.Join(*u.Groups, ","), ",") {
			if key = strings.TrimSpace(key); key != "" {
				keys = append(keys, key)
			}
		}
	}
	if u.Group != nil {
		keys = append(keys, *u.Group)
	}
	b := u.call.Batch()
	var queries []*query
	for _, key := range keys {
		if checkName("group", key) != nil {
			return missingGroup(key)
		}
		queries = append(queries, ask(u.call, b, "group", key, false))
	}
	var namesake, all *query
	if u.entry == nil {
		namesake = ask(u.call, b, "group", u.Name, false)
	} else if u.Groups != nil {
		all = ask(u.call, b, "group", "", false)
	}
	if err := b.Send(); err != nil {
		return err
	}
	return u.readGroups(queries, namesake, all)
}

func (u *user) readGroups(queries []*query, namesake, all *query) (err error) {
	for i, q := range queries {
		found, err := q.first()
		switch {
		case err != nil:
			return err
		case found == nil:
			return missingGroup(q.key)
		case u.Group != nil && i == len(queries)-1:
			u.primary = found
		case !hasGroup(u.wanted, found):
			u.wanted = append(u.wanted, found)
		}
	}
	if namesake != nil {
		u.namesake, err = namesake.named()
	} else if all != nil {
		// A directory service may not list its groups, but answers for each by name.
		u.joined, err = all.records()
		u.joined = slices.DeleteFunc(append(u.joined, u.wanted...), func(g record) bool { return !g.hasMember(u.entry.text(fieldName)) })
	}
	return err
}

func missingGroup(name string) error { return fmt.Errorf("Group %s does not exist", name) } //nolint:staticcheck // Playbooks search for these words.

func hasGroup(groups []record, g record) bool {
	return slices.ContainsFunc(groups, func(other record) bool { return other.text(fieldName) == g.text(fieldName) })
}

func names(groups []record) string {
	var all []string
	for _, g := range groups {
		all = append(all, g.text(fieldName))
	}
	return strings.Join(all, ",")
}

func (u *user) groupChanges() (join, leave []record) {
	join = slices.DeleteFunc(slices.Clone(u.wanted), func(g record) bool { return hasGroup(u.joined, g) })
	if !u.Append {
		leave = slices.DeleteFunc(slices.Clone(u.joined), func(g record) bool { return hasGroup(u.wanted, g) })
	}
	return join, leave
}

// joinGroups is for the families that change one group at a time.
func (u *user) joinGroups() error {
	if u.family == shadowTools {
		return nil
	}
	join, leave := u.groupChanges()
	for i, g := range slices.Concat(join, leave) {
		applet, option := "addgroup", "-M"
		if i >= len(join) {
			applet, option = "delgroup", "-m"
		}
		argv := []string{applet, u.Name, g.text(fieldName)}
		if u.family == libuser {
			argv = []string{"lgroupmod", option, u.Name, g.text(fieldName)}
		}
		if err := u.run(argv...); err != nil {
			return err
		}
	}
	return nil
}

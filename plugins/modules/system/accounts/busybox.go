package accounts

import (
	"errors"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// editRecord sets fields in a database's file, since BusyBox has no command for that.
func (w *worker) editRecord(database, name string, fields map[int]string) error {
	if len(fields) == 0 {
		return nil
	}
	old, err := w.call.ReadFile("/etc/" + database)
	if err != nil {
		return err
	}
	edited, err := withFields(string(old), name, fields)
	if err == nil && !w.call.Check {
		err = w.call.WriteFile("/etc/"+database, []byte(edited), abi.Attrs{})
	}
	w.result.Changed = w.result.Changed || err == nil
	return err
}

func withFields(content, name string, fields map[int]string) (string, error) {
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		r := strings.Split(line, ":")
		if r[fieldName] != name {
			continue
		}
		for field, text := range fields {
			if field >= len(r) || strings.ContainsAny(text, ":\n") {
				return "", fmt.Errorf("%q does not fit into the line of %s", text, name)
			}
			r[field] = text
		}
		lines[i] = strings.Join(r, ":")
		return strings.Join(lines, "\n"), nil
	}
	return "", fmt.Errorf("%s is not a local account", name)
}

// checkBusyBox refuses, before anything is changed, what BusyBox cannot do.
func (u *user) checkBusyBox() error {
	if u.family != busyBox || u.State == absent {
		return nil
	}
	isNew := u.entry == nil
	switch {
	case isNew && (u.Umask != nil || u.UIDMin != nil || u.UIDMax != nil || u.SEUser != nil || u.NonUnique):
		return errors.New("BusyBox has no way to apply umask, uid_min, uid_max, seuser or non_unique")
	case !isNew && u.UID != nil && *u.UID != u.entry.number(fieldID):
		return errors.New("BusyBox cannot change a user's uid: install the shadow tools")
	case !isNew && u.MoveHome && u.differs(u.Home, fieldHome) != nil:
		return errors.New("BusyBox cannot move a home folder: install the shadow tools")
	}
	return nil
}

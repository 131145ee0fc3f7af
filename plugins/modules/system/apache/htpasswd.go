package apache

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.htpasswd", htpasswd) }

type userArgs struct {
	textfile.Args
	Name     string  `json:"name"`
	Password *string `json:"password"`
	Scheme   string  `json:"hash_scheme"`
	State    string  `json:"state"`
	Create   bool    `json:"create"`
}

func htpasswd(c *module.Call, a userArgs) (*module.Result, error) {
	const longestName = 255
	if strings.ContainsAny(a.Name, ":\r\n\t\x00") || len(a.Name) > longestName {
		return nil, fmt.Errorf("name must have at most %d bytes, and no colon, tab or line break", longestName)
	}
	file, err := textfile.OpenBytes(c, c.Batch(), a.Args)
	switch {
	case err != nil:
		return nil, err
	case !file.Exists() && a.State == "absent":
		r := module.NewResult()
		r.Warn("%s does not exist", a.Path)
		return r.Msg(a.Name + " not present"), nil
	case !file.Exists() && !a.Create:
		return nil, file.Missing("Destination")
	}
	text, msg, err := a.edit(file.Text)
	if err != nil {
		return nil, err
	}
	saved, err := file.Save(text)
	switch {
	case err != nil:
		return nil, err
	case !file.Exists() && c.Check:
		msg = "Create " + a.Path
	case !file.Exists():
		msg = "Created " + a.Path + " and added " + a.Name
	}
	r := saved.Result(msg)
	if !r.Changed {
		r.Msg(msg)
	}
	return r, nil
}

// edit returns the file as it should be, and says what that takes. Of several lines for one user, servers go by the first.
func (a userArgs) edit(text string) (edited, msg string, err error) {
	lines := textfile.Lines(text)
	isOwn := func(line string) bool { return strings.HasPrefix(line, a.Name+":") }
	i := slices.IndexFunc(lines, isOwn)
	switch {
	case a.State == "absent" && i < 0:
		return text, a.Name + " not present", nil
	case a.State == "absent":
		return strings.Join(slices.DeleteFunc(lines, isOwn), ""), "Remove " + a.Name, nil
	case i >= 0 && (a.Password == nil || verify(*a.Password, strings.TrimRight(lines[i][len(a.Name)+1:], "\r\n"), a.Scheme)):
		return text, a.Name + " already present", nil
	case a.Password == nil:
		return "", "", errors.New("a new user needs a password")
	}
	hash, err := newHash(*a.Password, a.Scheme)
	if err != nil {
		return "", "", err
	}
	line := a.Name + ":" + hash + "\n"
	if i < 0 {
		return textfile.Append(text, line), "Add/update " + a.Name, nil
	}
	lines[i] = line
	return strings.Join(lines, ""), "Add/update " + a.Name, nil
}

package debian

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/pgpkey"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/download"
	"github.com/playwarden/playwarden/plugins/modules/shared/filemode"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register(builtin+"deb822_repository", deb822Repository) }

const keyringsFolder = "/etc/apt/keyrings"

type stanzaArgs struct {
	Name     string        `json:"name"`
	State    string        `json:"state"`
	SignedBy string        `json:"signed_by"`
	Mode     filemode.Mode `json:"mode"`
}

func deb822Repository(c *module.Call, raw json.RawMessage) (*module.Result, error) {
	var a stanzaArgs
	var options map[string]any
	if err := errors.Join(json.Unmarshal(raw, &a), json.Unmarshal(raw, &options)); err != nil {
		return nil, err
	}
	name := slug(a.Name)
	if name == "" {
		return nil, fmt.Errorf("the name %q has no letter or digit to name a file by", a.Name)
	}
	files, err := readFiles(c, keyringsFolder+"/"+name+".asc", keyringsFolder+"/"+name+".gpg", sourcesFolder+"/"+name+".sources")
	if err != nil {
		return nil, err
	}
	armored, binary, stanza := files[0], files[1], files[2]
	r := module.NewResult().Set("repo", nil).Set("dest", stanza.old.Path).Set("key_filename", nil)
	if a.State == absent {
		r.Set("key_filename", binary.old.Path)
		return r, settle(c, r, edit{old: stanza.old}, edit{old: armored.old}, edit{old: binary.old})
	}
	var edits []edit
	if tool.IsURL(a.SignedBy) && !strings.Contains(strings.TrimSpace(a.SignedBy), "\n") {
		key, err := downloadKey(c, a.SignedBy, armored, binary)
		if err != nil {
			return nil, err
		}
		edits, options["signed_by"] = append(edits, key), key.old.Path
		r.Set("key_filename", key.old.Path)
	}
	stanza.after, stanza.mode = formatStanza(options), a.Mode
	return r.Set("repo", stanza.after), settle(c, r, append(edits, stanza)...)
}

// downloadKey returns the edit of the one of two files that suits the key's form.
func downloadKey(c *module.Call, url string, armored, binary edit) (edit, error) {
	content, err := download.Bytes(c, download.Request(url, true))
	if err != nil {
		return edit{}, err
	}
	if _, err := pgpkey.Parse(content); err != nil {
		return edit{}, fmt.Errorf("%s: %w", download.Public(url), err)
	}
	key := binary
	if pgpkey.IsArmored(content) {
		key = armored
	}
	key.after, key.mode = string(content), filemode.Of(0o644)
	return key, nil
}

// settle makes those edits that change a file's presence, text or mode.
func settle(c *module.Call, r *module.Result, edits ...edit) error {
	var needed []edit
	for _, e := range edits {
		mode, err := e.mode.Apply(e.old.Mode, false, 0o022)
		if err != nil {
			return err
		}
		if e.after != e.before || mode != e.old.Mode || e.after == "" && e.old.Type != abi.Absent {
			needed = append(needed, e)
		}
	}
	if r.Changed = len(needed) > 0; c.Check {
		return nil
	}
	return applyEdits(c, needed)
}

// slug makes a file's name from a repository's.
func slug(name string) string {
	var b strings.Builder
	gap := false
	for _, r := range strings.ToLower(name) {
		wasGap := gap
		switch gap = r == '_' || unicode.IsSpace(r); {
		case gap && !wasGap:
			b.WriteByte('-')
		case 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '-':
			b.WriteRune(r)
		}
	}
	return b.String()
}

// fieldNames are those that do not follow from the option's name. An option with "" is no field.
var fieldNames = map[string]string{"name": "X-Repolib-Name", "uris": "URIs", "state": "", "mode": "", "install_python_debian": ""}

func formatStanza(options map[string]any) string {
	var b strings.Builder
	for _, option := range slices.Sorted(maps.Keys(options)) {
		field, special := fieldNames[option]
		if !special {
			words := strings.Split(option, "_")
			for i, word := range words {
				words[i] = strings.ToUpper(word[:1]) + word[1:]
			}
			field = strings.Join(words, "-")
		}
		if field != "" && options[option] != nil {
			b.WriteString(field + ":" + fold(fieldValue(options[option])) + "\n")
		}
	}
	return b.String()
}

func fieldValue(value any) string {
	switch value := value.(type) {
	case bool:
		return map[bool]string{false: "no", true: "yes"}[value]
	case float64:
		return fmt.Sprintf("%.0f", value)
	case []any:
		words := make([]string, len(value))
		for i, item := range value {
			words[i] = fieldValue(item)
		}
		return strings.Join(words, " ")
	}
	return fmt.Sprint(value)
}

// fold writes what follows a field's colon. A value of several lines is indented, with a dot for each empty line.
func fold(value string) string {
	if value = strings.TrimSpace(value); !strings.Contains(value, "\n") {
		return strings.TrimRight(" "+value, " ")
	}
	var b strings.Builder
	for line := range strings.Lines(value) {
		b.WriteString("\n    " + cmp.Or(strings.TrimSpace(line), "."))
	}
	return b.String()
}

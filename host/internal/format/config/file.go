package config

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/ini"
)

// iniFile is a parsed ansible.cfg. A nil *iniFile is empty.
type iniFile struct {
	source *diag.File
	*ini.File
}

// given is a setting's text, and where it came from.
type given struct {
	text string
	// name is the variable or the key, as a message shows it.
	name string
	// pos is unknown for the environment.
	pos diag.Pos
}

func readINI(path string) (*iniFile, error) {
	if ext := filepath.Ext(path); ext != ".cfg" && ext != ".ini" {
		return nil, diag.Errorf(diag.In(path), "a configuration file's name must end in .cfg or .ini")
	}
	data, err := bounded.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(data) {
		return nil, diag.Errorf(diag.In(path), "the file is not UTF-8").WithHint("save it again as UTF-8")
	}
	source := &diag.File{Path: path, Text: strings.TrimPrefix(string(data), "\ufeff")}
	parsed, err := ini.Parse(source, ini.Options{InlineComments: true})
	if err != nil {
		return nil, err
	}
	return &iniFile{source, parsed}, nil
}

func (f *iniFile) get(section, key string) (given, bool) {
	if f == nil {
		return given{}, false
	}
	entry, ok := f.Get(section, key)
	if !ok {
		return given{}, false
	}
	return given{text: entry.Value, name: key + " under [" + section + "]", pos: entry.Pos}, true
}

// checkOwnKeys refuses the unknown keys of Playwarden's own section. Any other may hold those of any plugin.
func (f *iniFile) checkOwnKeys() error {
	const section = "playwarden"
	var known []string
	for _, d := range definitions {
		for _, name := range d.Ini {
			if key, ok := strings.CutPrefix(name, section+"."); ok {
				known = append(known, key)
			}
		}
	}
	var problems diag.List
	for _, entry := range f.Entries(section) {
		if _, inherited := f.Get("DEFAULT", entry.Key); !inherited && !slices.Contains(known, entry.Key) {
			problems.Add(diag.Errorf(entry.Pos, "there is no setting %s under [%s]", entry.Key, section).
				WithHint("its keys are %s", strings.Join(known, ", ")).Suggest(entry.Key, known))
		}
	}
	return problems.Err()
}

func unquote(text string) string {
	if n := len(text); n > 1 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') && text[n-2] != '\\' {
		return text[1 : n-1]
	}
	return text
}

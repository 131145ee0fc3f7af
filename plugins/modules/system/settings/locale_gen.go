package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.general.locale_gen", localeGen) }

type localeArgs struct {
	Names []string `json:"name"`
	State string   `json:"state"`
}

const localeList = "/etc/locale.gen"

func localeGen(c *module.Call, a localeArgs) (*module.Result, error) {
	b, listCompiled := c.Batch(), program.Op("locale", "-a")
	shipped := b.Try(abi.Op{Read: &abi.Read{Path: "/usr/share/i18n/SUPPORTED"}})
	local := b.Try(abi.Op{Read: &abi.Read{Path: "/usr/local/share/i18n/SUPPORTED"}})
	compiled := b.Add(listCompiled)
	file, err := textfile.OpenBytes(c, b, textfile.Args{Path: localeList})
	if err != nil {
		return nil, err
	}
	if !file.Exists() {
		return nil, fmt.Errorf("the target has no %s: install the package locales", localeList)
	}
	r := module.NewResult().Set("name", a.Names).Set("mechanism", "glibc").Set("ubuntu_mode", false)
	text, supported, wrong := file.Text, string(shipped.Data)+"\n"+string(local.Data), a.wrong(compiled.Exit)
	for _, name := range a.Names {
		entry := findLocale(supported, name)
		if entry == "" && !isCompiled(compiled.Exit, name) {
			return r, fmt.Errorf("the target cannot make the locale %s: /usr/share/i18n/SUPPORTED lists those that it can", name)
		}
		text = switchLocale(text, name, entry, a.State == present)
	}
	if len(wrong) == 0 || c.Check {
		r.Changed = len(wrong) > 0
		return r, nil
	}
	if _, err := file.Save(text); err != nil {
		return r, err
	}
	generate := b.Add(program.Op("locale-gen"))
	compiled = b.Add(listCompiled)
	if err := b.Send(); err != nil {
		return r, err
	}
	left := a.wrong(compiled.Exit)
	if r.Changed = text != file.Text || len(left) < len(wrong); generate.Exit.Code != 0 {
		return r, program.Failure("locale-gen failed", generate.Exit)
	}
	if len(left) > 0 {
		r.Warn("these locales are not %s after locale-gen, as %s does not govern them: %s", a.State, localeList, strings.Join(left, ", "))
	}
	return r, nil
}

// wrong returns the task's locales that are not in its state, by the output of locale -a.
func (a *localeArgs) wrong(list *abi.Exit) []string {
	return slices.DeleteFunc(slices.Clone(a.Names), func(name string) bool { return isCompiled(list, name) == (a.State == present) })
}

func isCompiled(list *abi.Exit, name string) bool {
	return slices.ContainsFunc(strings.Fields(string(list.Stdout)), func(other string) bool { return sameLocale(other, name) })
}

// sameLocale compares names as glibc does, to which UTF-8 and utf8 are one character set.
func sameLocale(a, b string) bool {
	a, aSet, _ := strings.Cut(a, ".")
	b, bSet, _ := strings.Cut(b, ".")
	return a == b && strings.EqualFold(strings.ReplaceAll(aSet, "-", ""), strings.ReplaceAll(bSet, "-", ""))
}

// localeEntry returns a line's locale and character set, if it is about this locale. It may be commented out.
func localeEntry(line, name string) string {
	if words := strings.Fields(strings.TrimLeft(line, "# \t")); len(words) == 2 && sameLocale(words[0], name) {
		return words[0] + " " + words[1]
	}
	return ""
}

func findLocale(list, name string) string {
	for line := range strings.Lines(list) {
		if entry := localeEntry(line, name); entry != "" {
			return entry
		}
	}
	return ""
}

// switchLocale comments a locale's lines in or out. The fallback, if there is one, is added for one that has none.
func switchLocale(text, name, fallback string, on bool) string {
	lines, last := slices.Collect(strings.Lines(text)), -1
	for i, line := range lines {
		switch entry := localeEntry(line, name); {
		case entry == "":
		case strings.HasPrefix(strings.TrimSpace(line), "#"):
			last = i
		case on:
			return text
		default:
			lines[i] = "# " + entry + "\n"
		}
	}
	switch {
	case on && last >= 0: // The last, since those at the top are examples.
		lines[last] = localeEntry(lines[last], name) + "\n"
	case on && fallback != "":
		return textfile.Append(text, fallback)
	}
	return strings.Join(lines, "")
}

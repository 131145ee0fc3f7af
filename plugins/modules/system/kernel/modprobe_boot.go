package kernel

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

// A bootFolder holds files that say something of kernel modules at boot.
type bootFolder struct {
	path string
	// says returns what a line, split into words, says of the task's module.
	says func(words []string) []string
	// want is all that the folder should say of it, and prefix what goes before each of those on its line.
	want   []string
	prefix string
}

// persist makes the files that are read at boot agree with the task.
func (a *modprobeArgs) persist(c *module.Call) (changed bool, err error) {
	names := bootFolder{path: "/etc/modules-load.d", says: func(words []string) []string {
		if len(words) == 1 && a.is(words[0]) {
			return []string{a.Name}
		}
		return nil
	}}
	options := bootFolder{path: "/etc/modprobe.d", prefix: "options " + a.Name + " ", says: func(words []string) []string {
		if len(words) > 2 && words[0] == "options" && a.is(words[1]) {
			return words[2:]
		}
		return nil
	}}
	if a.Persistent == present {
		names.want, options.want = []string{a.Name}, strings.Fields(a.Params)
	}
	for _, folder := range []bootFolder{names, options} {
		edited, err := folder.settle(c, folder.path+"/"+a.Name+".conf")
		if changed = changed || edited; err != nil {
			return changed, err
		}
	}
	return changed, nil
}

// settle comments out what the folder says, unless that is just what is wanted, and says that in the file own.
func (f *bootFolder) settle(c *module.Call, own string) (changed bool, err error) {
	said, paths, err := f.read(c)
	if err != nil || slices.Equal(distinct(said), distinct(f.want)) {
		return false, err
	}
	if c.Check {
		return true, nil
	}
	if len(f.want) > 0 {
		paths = append(paths, own)
	}
	for _, path := range distinct(paths) {
		file, err := textfile.OpenBytes(c, c.Batch(), textfile.Args{Path: path})
		if err == nil {
			_, err = file.Save(f.edit(file.Text, path == own && len(f.want) > 0))
		}
		if err != nil {
			return changed, err
		}
		changed = true
	}
	return changed, nil
}

// read returns what the folder says of the module, and the files that say it.
func (f *bootFolder) read(c *module.Call) (said, paths []string, err error) {
	found, err := c.Do(abi.Op{Glob: &abi.Glob{Pattern: f.path + "/*.conf"}})
	if err != nil {
		return nil, nil, err
	}
	b, files := c.Batch(), make([]*abi.Reply, len(found.Paths))
	for i, path := range found.Paths {
		files[i] = b.Try(abi.Op{Read: &abi.Read{Path: path}})
	}
	if err := b.Send(); err != nil {
		return nil, nil, err
	}
	for i, file := range files {
		if file.Error != nil && file.Error.Code != abi.CodeNotFound { // A dead link says nothing.
			return nil, nil, file.Error
		}
		for line := range strings.Lines(string(file.Data)) {
			if words := f.says(wordsOf(line)); len(words) > 0 {
				said, paths = append(said, words...), append(paths, found.Paths[i])
			}
		}
	}
	return said, paths, nil
}

// edit comments out a file's lines about the module, or with replace puts the wanted ones in their stead.
func (f *bootFolder) edit(text string, replace bool) (edited string) {
	for line := range strings.Lines(text) {
		if len(f.says(wordsOf(line))) == 0 {
			edited += line
		} else if !replace {
			edited += "#" + line
		}
	}
	if replace {
		for _, word := range f.want {
			edited = textfile.Append(edited, f.prefix+word)
		}
	}
	return edited
}

// wordsOf splits a line, up to its comment.
func wordsOf(line string) []string {
	words := strings.Fields(line)
	if i := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' || word[0] == ';' }); i >= 0 {
		return words[:i]
	}
	return words
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

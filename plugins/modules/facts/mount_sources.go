package main

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/mounttable"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

// A listedMount is an entry, and where it was found.
type listedMount struct {
	mounttable.Entry
	origin, line string
}

var (
	dynamicSources = []string{"/etc/mtab", "/proc/mounts"}
	sourceAliases  = map[string][]string{
		"dynamic": dynamicSources, "static": {"/etc/fstab"}, "all": append(slices.Clone(dynamicSources), "/etc/fstab"),
	}
)

// sources returns each source once, with the aliases spelled out.
func (s *mountSurvey) sources() (names []string) {
	if len(s.Sources) == 0 {
		return sourceAliases["all"]
	}
	for _, given := range s.Sources {
		meant := sourceAliases[given]
		if meant == nil {
			meant = []string{given}
		}
		for _, name := range meant {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// list sends the batch, and returns the entries of all sources in order. The program stands in for the dynamic
// files if none of them says anything.
func (s *mountSurvey) list(b *module.Batch) (mounts []listedMount, err error) {
	names, files := s.sources(), map[string]*abi.Reply{}
	for _, name := range names {
		if name != s.binary {
			files[name] = b.Try(abi.Op{Read: &abi.Read{Path: name}})
		}
	}
	if err := b.Send(); err != nil {
		return nil, err
	}
	asked, kernelText := false, ""
	for _, name := range names {
		var found []listedMount
		switch file, dynamic := files[name], slices.Contains(dynamicSources, name); {
		case file == nil:
			found, err = s.askProgram()
		case file.Error != nil && file.Error.Code != abi.CodeNotFound:
			err = file.Error
		case dynamic && kernelText == string(file.Data): // One is a link to the other, or it is empty.
			asked = true
		case dynamic:
			asked, kernelText = true, string(file.Data)
			fallthrough
		default:
			found = parseMounts(name, string(file.Data), mounttable.Parse)
		}
		if mounts = append(mounts, found...); err != nil {
			return nil, err
		}
	}
	if asked && kernelText == "" && s.binary != "" && !slices.Contains(names, s.binary) {
		found, err := s.askProgram()
		return append(found, mounts...), err
	}
	return mounts, nil
}

func (s *mountSurvey) askProgram() ([]listedMount, error) {
	op := program.Op(s.binary)
	op.Exec.TimeoutMS = s.timeoutMS()
	switch reply, err := s.call.Do(op); {
	case module.Is(err, abi.CodeTimeout):
		return nil, s.late(&reply, s.binary)
	case err != nil:
		return nil, err
	case reply.Exit.Code != 0:
		return nil, program.Failure(s.binary+" failed", reply.Exit)
	default:
		return parseMounts("mount", string(reply.Exit.Stdout), parseMountOutput), nil
	}
}

func parseMounts(origin, text string, parse func(line string) (mounttable.Entry, bool)) (mounts []listedMount) {
	for line := range strings.Lines(text) {
		if entry, ok := parse(line); ok {
			mounts = append(mounts, listedMount{entry, origin, strings.TrimSpace(line)})
		}
	}
	return mounts
}

// parseMountOutput reads a line such as "/dev/sda1 on /boot type ext4 (rw)".
func parseMountOutput(line string) (e mounttable.Entry, ok bool) {
	e.Source, line, ok = strings.Cut(strings.TrimSpace(line), " on ")
	cut := strings.LastIndex(line, " type ")
	if !ok || cut < 0 {
		return e, false
	}
	e.Point = line[:cut]
	e.Type, e.Options, _ = strings.Cut(strings.TrimSuffix(line[cut+len(" type "):], ")"), " (")
	return e, true
}

package main

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/rawtext"
	"github.com/playwarden/playwarden/sdk/module"
)

const gzipMagic = "\x1f\x8b"

// isTar reports whether a file starts as a tar file does, or as one that is compressed.
func isTar(head []byte) bool {
	const magicOffset = 257
	compressed := []string{gzipMagic, "BZh", "\xfd7zXZ", "\x28\xb5\x2f\xfd"}
	return len(head) > magicOffset && bytes.HasPrefix(head[magicOffset:], []byte("ustar")) ||
		slices.ContainsFunc(compressed, func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
}

// tarFormat leaves the work to GNU tar, which finds the kind of compression by itself.
type tarFormat struct {
	*task
	gzipped bool
	options tarOptions
}

func (f *tarFormat) name() string {
	if f.gzipped {
		return "TgzArchive"
	}
	return "TarArchive"
}

func (f *tarFormat) argv(action string, options ...string) ([]string, error) {
	path, err := f.archive.argument()
	argv := []string{f.tar, action, "-C", plainPath(f.Dest)}
	if f.gzipped {
		argv = append(argv, "-z")
	}
	if len(f.ExtraOpts) > 0 {
		argv = append(append(argv, "--show-transformed-names"), f.ExtraOpts...)
	}
	argv = append(argv, options...)
	for _, pattern := range f.Exclude {
		argv = append(argv, "--exclude="+pattern)
	}
	if argv = append(argv, "-f", path); len(f.Include) > 0 {
		argv = append(append(argv, "--"), f.Include...)
	}
	return argv, err
}

func (f *tarFormat) runTar(action string, options ...string) (*abi.Exit, error) {
	argv, err := f.argv(action, options...)
	if err != nil {
		return nil, err
	}
	// In a plan, tar would see neither the upload nor what earlier tasks have done, so it had better be withheld.
	return f.run(abi.Exec{Argv: argv, Looks: f.options.confined && !f.planned})
}

func (f *tarFormat) list() (members []member, err error) {
	exit, err := f.runTar("--list", "--verbose", "--numeric-owner", "--quoting-style=c")
	if err != nil {
		return nil, err
	}
	if exit.Code != 0 {
		return nil, module.Fail("%s is not a zip file, and not one that GNU tar can read. Unable to list files in the archive: %s",
			f.Src, bytes.TrimSpace(exit.Stderr))
	}
	for line := range strings.Lines(string(exit.Stdout)) {
		m, err := parseListed(line)
		if err != nil {
			return nil, err
		}
		if line[0] != 'V' { // a volume's label
			members = append(members, m)
		}
	}
	if len(members) == 0 {
		return nil, fmt.Errorf("tar found nothing to unpack in %s", f.Src)
	}
	return members, nil
}

// parseListed reads a line of a verbose listing: the type comes first, and the name is the first thing in quotes.
func parseListed(line string) (member, error) {
	_, rest, _ := strings.Cut(line, `"`)
	var name []byte
	for rest != "" && rest[0] != '"' {
		if rest[0] != '\\' {
			name, rest = append(name, rest[0]), rest[1:]
		} else if r, _, tail, err := strconv.UnquoteChar(rest, '"'); err == nil {
			name, rest = append(name, byte(r)), tail
		} else {
			rest = rest[1:] // C escapes a question mark too.
		}
	}
	if rest == "" {
		return member{}, fmt.Errorf("tar listed a member in an unknown form: %s", strings.TrimSpace(line))
	}
	m := member{name: rawtext.Escape(strings.TrimPrefix(string(name), "/")), folder: line[0] == 'd' || line[0] == 'D'}
	if m.folder && m.name != "" && !strings.HasSuffix(m.name, "/") { // A name that tar has transformed lacks it here.
		m.name += "/"
	}
	return m, nil
}

func (f *tarFormat) differences([]member) (lines []string, err error) {
	exit, err := f.runTar("--diff")
	if err != nil {
		return nil, err
	}
	root := f.setter.IDs().SelfUID == 0
	counts := map[string]bool{
		"Uid differs": root && f.Owner == nil, "Gid differs": root && f.Group == nil, "Mode differs": !f.Mode.IsSet(),
		"Mod time differs": true, "Size differs": true, "Contents differ": true, "Symlink differs": true,
		"File type differs": true, "Device number differs": true, "No such file or directory": true, "Not a directory": true,
	}
	for line := range strings.Lines(string(exit.Stdout) + string(exit.Stderr)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, ": ") || strings.Contains(line, ": : ") {
			continue // This member has no name left after --strip-components.
		}
		if i := strings.LastIndex(line, ": "); i >= 0 && counts[line[i+2:]] || strings.Contains(line, ": Not linked to ") {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

func (f *tarFormat) extract(members []member) error {
	var options []string
	if f.KeepNewer {
		options = []string{"--keep-newer-files"}
	}
	argv, err := f.argv("--extract", options...)
	if err != nil {
		return err
	}
	return f.runExtraction(argv, members, f.options.confined)
}

//go:build slow

package systems

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// restlessPaths change without any module's doing, or belong to the engines.
var restlessPaths = []string{
	"/var/log", "/var/cache", "/var/lib/systemd", "/tmp/systemd-private-*", "/var/tmp/systemd-private-*",
	"/root/.ansible", "/home/*/.ansible", "/tmp/ansible*", "/var/tmp/ansible*",
	"/root/.cache", "/home/*/.cache", "/tmp/*playwarden*", "/var/tmp/*playwarden*",
}

// alwaysVolatile are the keys of a result that differ from run to run, or that each engine words in its own way.
var alwaysVolatile = []string{
	"invocation", "warnings", "deprecations", "exception", "start", "end", "delta", "elapsed", "backup_file",
	"diff.*_header", "diff.*.*_header", "ansible_facts.discovered_interpreter_python",
}

// diskChanges describes each path that changed: its type, mode, owner, and target or checksum.
type diskChanges map[string]string

// UnmarshalJSON reads the output of testdata/lab/disk-changes.
func (d *diskChanges) UnmarshalJSON(data []byte) error {
	var text string
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	changes := diskChanges{}
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		if len(fields) < 3 {
			continue
		}
		switch name, description := fields[1], fields[2]; {
		case fields[0] == "sum":
			changes[name] += description
		case fields[0] == "was", strings.HasPrefix(description, "c 0 "): // how an overlay marks a removal
			changes[name] = "removed"
		case changes[name] != "" || !isInheritedFolder(name, description):
			changes[name] = description
		}
	}
	*d = changes
	return nil
}

var overlaid = regexp.MustCompile(`^/(etc|usr|var)/`)

// isInheritedFolder tells a folder of this machine that the overlay copied only to put something into it.
func isInheritedFolder(name, description string) bool {
	var stat syscall.Stat_t
	return overlaid.MatchString(name) && syscall.Lstat(name, &stat) == nil &&
		description == fmt.Sprintf("d %o %d:%d", stat.Mode&0o7777, stat.Uid, stat.Gid)
}

func (d diskChanges) without(patterns []string) diskChanges {
	kept := maps.Clone(d)
	maps.DeleteFunc(kept, func(name, _ string) bool { return matchesAny(patterns, name, "/") })
	return kept
}

// matchesAny reports whether a pattern matches name, or something that name is under.
func matchesAny(patterns []string, name, separator string) bool {
	parts := strings.Split(name, separator)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		wanted := strings.Split(pattern, separator)
		return len(wanted) <= len(parts) && slices.EqualFunc(wanted, parts[:len(wanted)], func(pattern, part string) bool {
			matched, _ := path.Match(pattern, part)
			return matched
		})
	})
}

// compare lists how our outcome differs from the reference's.
func (s *step) compare(ours, theirs outcome) (faults []string) {
	if s.Expect == "setup" || s.Differs != "" {
		return nil
	}
	got, want := s.flatten(ours), s.flatten(theirs)
	keys := maps.Clone(got)
	maps.Copy(keys, want)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if got[key] != want[key] {
			faults = append(faults, fmt.Sprintf("%s is %s, the reference has %s", key, orNothing(got[key]), orNothing(want[key])))
		}
	}
	const most = 25
	if len(faults) > most {
		faults = append(faults[:most], fmt.Sprintf("and %d more differences", len(faults)-most))
	}
	return faults
}

func orNothing(text string) string {
	if text == "" {
		return "nothing"
	}
	return text
}

// flatten names each part of an outcome that both engines must agree on.
func (s *step) flatten(o outcome) map[string]string {
	flat := map[string]string{"assert: failed": asJSON(o.Assert["failed"]), "verify: output": asJSON(o.Verify["stdout"])}
	for name, r := range map[string]*taskRun{"check mode": o.Check, "first run": o.First, "second run": o.Second} {
		if r == nil {
			continue
		}
		flat[name+": the status"] = r.status()
		for file, description := range r.Disk.without(slices.Concat(s.Ignore, s.Volatile)) {
			flat[name+": "+file] = description
		}
		if r.status() == "failed" || r.status() == "skipped" {
			continue
		}
		walk("", r.Result, func(key string, v any) {
			if !matchesAny(s.Volatile, key, ".") && !matchesAny(s.Volatile, loopItem.ReplaceAllString(key, ""), ".") {
				text, _ := json.Marshal(v)
				flat[name+": "+key] = string(text)
			}
		})
	}
	return flat
}

var loopItem = regexp.MustCompile(`^results\.\d+\.`)

// walk visits the leaves of a value, whose keys and indexes it joins with dots.
func walk(prefix string, v any, visit func(key string, v any)) {
	children, _ := v.(map[string]any)
	if list, ok := v.([]any); ok {
		children = map[string]any{}
		for i, item := range list {
			children[fmt.Sprint(i)] = item
		}
	}
	if len(children) == 0 {
		visit(strings.TrimSuffix(prefix, "."), v)
	}
	for key, child := range children {
		walk(prefix+key+".", child, visit)
	}
}

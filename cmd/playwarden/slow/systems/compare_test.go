//go:build slow

package systems

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// restlessPaths change without any module's doing, or belong to the engines.
var restlessPaths = []string{
	"/var/log", "/var/cache", "/var/lib/systemd", "/var/lib/PackageKit", "/tmp/systemd-private-*", "/var/tmp/systemd-private-*",
	"/root/.ansible", "/home/*/.ansible", "/tmp/ansible*", "/var/tmp/ansible*",
	"/root/.cache", "/home/*/.cache", "/tmp/*playwarden*", "/var/tmp/*playwarden*",
}

// alwaysVolatile are the keys of a result, and the files, that differ from run to run, or that each engine words in its own way.
var alwaysVolatile = []string{
	"invocation", "warnings", "deprecations", "exception", "start", "end", "delta", "elapsed", "backup_file",
	"diff.*_header", "diff.*.*_header", "ansible_facts.discovered_interpreter_python",
	"/etc/*-", "/var/lib/dpkg/*-old", // backups of the machine's own lists
	"/etc/sub?id", "/etc/ld.so.cache", // these depend on what the machine has
	"/etc/.pwd.lock", "/var/lib/dpkg/lock*", "/var/lib/dpkg/triggers", // new or not by what ran before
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
			changes[name] = strings.TrimSpace(changes[name]) + " #" + description
		case fields[0] == "lines":
			if before, _, found := strings.Cut(changes[name], " #"); found {
				changes[name] = strings.TrimSpace(before + " " + description)
			}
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
			matched, _ := path.Match(pattern, strings.ReplaceAll(part, "/", "_")) // A * stops at the slashes that a key may hold.
			return matched
		})
	})
}

// An answer has each part of an outcome that both engines must agree on, under a key such as "first:msg",
// "check:/etc/fstab" or "second:outcome".
type answer map[string]any

func (s *step) answer(o outcome) answer {
	a := answer{}
	if o.Assert != nil {
		a["assert:failed"] = o.Assert["failed"]
	}
	if o.Verify != nil {
		a["verify:stdout"] = o.Verify["stdout"]
	}
	for name, r := range map[string]*taskRun{"check": o.Check, "first": o.First, "second": o.Second} {
		if r == nil {
			continue
		}
		a[name+":outcome"] = r.status()
		for file, description := range r.Disk {
			// Whether such a folder is new depends on what the machine has installed.
			if description != "d 755 0:0" || !overlaid.MatchString(file) {
				a[name+":"+file] = description
			}
		}
		if r.status() != "failed" && r.status() != "skipped" {
			walk("", r.Result, func(key string, v any) { a[name+":"+key] = v })
		}
	}
	return s.steady(normalise(a))
}

// steady leaves out what changes from run to run. The last pattern that covers a key decides.
func (s *step) steady(a answer) answer {
	patterns := slices.Concat(s.Ignore, s.Volatile)
	kept := maps.Clone(a)
	maps.DeleteFunc(kept, func(key string, _ any) bool {
		restless := false
		for _, pattern := range patterns {
			if plain, exempts := strings.CutPrefix(pattern, "!"); covers(plain, key) {
				restless = !exempts
			}
		}
		return restless
	})
	return kept
}

// covers reports whether a pattern of a case matches a key of an answer. It may name one run, as in "check:msg".
func covers(pattern, key string) bool {
	run, name, _ := strings.Cut(key, ":")
	patterns := []string{strings.TrimPrefix(pattern, run+":")}
	if strings.HasPrefix(name, "/") {
		return matchesAny(patterns, name, "/")
	}
	return matchesAny(patterns, name, ".") || matchesAny(patterns, loopItem.ReplaceAllString(name, ""), ".")
}

// compare lists how our answer differs from the reference's, apart from what the step, or its case, says it should.
// It notes the case's patterns that were needed in used.
func (s *step) compare(got, want answer, caseDiffers []string, used map[string]bool) (faults []string) {
	var stepDiffers []string
	for patterns := range s.Differs {
		stepDiffers = append(stepDiffers, strings.Fields(patterns)...)
	}
	keys := maps.Clone(got)
	maps.Copy(keys, want)
	usedHere := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		ours, weHave := got[key]
		theirs, theyHave := want[key]
		if weHave == theyHave && reflect.DeepEqual(ours, theirs) {
			continue
		}
		deliberate := false
		for _, pattern := range slices.Concat(stepDiffers, caseDiffers) {
			if covers(pattern, key) {
				deliberate, used[pattern], usedHere[pattern] = true, true, true
			}
		}
		if !deliberate {
			faults = append(faults, fmt.Sprintf("%s is %s, the reference has %s", key, got.describe(key), want.describe(key)))
		}
	}
	const most = 25
	if len(faults) > most && !*showResults {
		faults = append(faults[:most], fmt.Sprintf("and %d more differences", len(faults)-most))
	}
	return append(faults, unusedPatterns(stepDiffers, usedHere)...)
}

func unusedPatterns(patterns []string, used map[string]bool) (faults []string) {
	for _, pattern := range patterns {
		if !used[pattern] {
			faults = append(faults, fmt.Sprintf("%s is as in the reference: take it out of differs", pattern))
		}
	}
	return faults
}

func (a answer) describe(key string) string {
	if v, found := a[key]; found {
		return asJSON(v)
	}
	return "nothing"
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

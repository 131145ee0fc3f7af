// Package debian holds the modules for apt, dpkg and debconf, and for apt's sources and keys.
package debian

import (
	"cmp"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
	"github.com/playwarden/playwarden/sdk/module"
)

const builtin = "ansible.builtin."

// The values of the option state that several modules share.
const (
	present = "present"
	absent  = "absent"
)

// A record is what dpkg knows of a package. The zero value is one that it has never seen.
type record struct {
	// name ends with :ARCH only for a foreign architecture, as in apt's output.
	name, arch, version, section string
	// state is dpkg's letter for it: i, c for only its configuration files, n for nothing, or one for half way.
	state byte
}

// installed reports whether the package is ready for use.
func (r record) installed() bool { return r.state == 'i' }

// unpacked reports whether more is there than its configuration files.
func (r record) unpacked() bool { return r.state != 0 && r.state != 'n' && r.state != 'c' }

// status is a part of dpkg's database.
type status struct {
	native  string
	records map[string]record
}

// queryStatus asks for packages by name or pattern. dpkg itself is among them, since it has the native architecture.
func queryStatus(names ...string) abi.Op {
	argv := []string{"dpkg-query", "-W", "-f", `${Package}\t${Architecture}\t${Version}\t${Section}\t${db:Status-Abbrev}\n`, "dpkg"}
	for _, name := range names {
		if name, _, _ = strings.Cut(name, ":"); name != "" {
			argv = append(argv, name)
		}
	}
	return tool.Op(argv...)
}

func parseStatus(exit *abi.Exit) (status, error) {
	s := status{records: map[string]record{}}
	if exit.Code != 0 && exit.Code != 1 { // 1 says that some name is unknown.
		return s, program.Failure("dpkg's database cannot be read", exit)
	}
	rows := tool.Rows(string(exit.Stdout), 5)
	if i := slices.IndexFunc(rows, func(row []string) bool { return row[0] == "dpkg" && row[1] != "" }); i >= 0 {
		s.native = rows[i][1]
	}
	for _, row := range rows {
		if name := s.shorten(row[0] + ":" + row[1]); len(row[4]) > 1 && row[4][1] != 'n' {
			s.records[name] = record{name: name, arch: row[1], version: row[2], section: row[3], state: row[4][1]}
		}
	}
	return s, nil
}

func readStatus(c *module.Call, names ...string) (status, error) {
	reply, err := c.Do(queryStatus(names...))
	if err != nil {
		return status{}, err
	}
	return parseStatus(reply.Exit)
}

// shorten drops a name's architecture unless that is foreign.
func (s status) shorten(name string) string {
	if bare, arch, _ := strings.Cut(name, ":"); slices.Contains([]string{"", "all", "any", "native", s.native}, arch) {
		return bare
	}
	return name
}

// find returns a package's record.
func (s status) find(name string) record { return s.records[s.shorten(name)] }

// compareVersions orders two versions as Debian's policy does.
func compareVersions(a, b string) int {
	epochA, upstreamA, revisionA := tool.SplitVersion(a)
	epochB, upstreamB, revisionB := tool.SplitVersion(b)
	return cmp.Or(tool.CompareNumbers(epochA, epochB), compareParts(upstreamA, upstreamB), compareParts(revisionA, revisionB))
}

func compareParts(a, b string) int {
	for a != "" || b != "" {
		if weightA, weightB := weight(a), weight(b); weightA != weightB {
			return cmp.Compare(weightA, weightB)
		} else if weightA != 0 {
			a, b = a[1:], b[1:]
			continue
		}
		var numberA, numberB string
		numberA, a = tool.CutDigits(a)
		numberB, b = tool.CutDigits(b)
		if order := tool.CompareNumbers(numberA, numberB); order != 0 {
			return order
		}
	}
	return 0
}

// weight ranks the first character: a tilde, then a digit or the end, then letters, then the rest.
func weight(text string) int {
	switch {
	case text == "" || '0' <= text[0] && text[0] <= '9':
		return 0
	case text[0] == '~':
		return -1
	case 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z':
		return int(text[0])
	}
	return int(text[0]) + 256
}

package debian

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
	"github.com/playwarden/playwarden/sdk/module"
)

// literalNames keeps apt from taking a name that it does not know for a regular expression.
const literalNames = "-oAPT::Cmd::Pattern-Only=true"

// An offer is what apt could install under one name. A virtual package has no versions.
type offer struct {
	candidate string
	// versions are sorted with the newest first.
	versions []offeredVersion
	// index is the first list of packages that has the installed version.
	index string
}

type offeredVersion struct {
	number   string
	priority int
	// sources has the priority of each list of packages that offers it.
	sources []int
}

// pinned reports whether a pin for the package has given this version a priority that its sources have not.
func (v offeredVersion) pinned() bool {
	return len(v.sources) > 0 && !slices.Contains(v.sources, v.priority)
}

// parsePolicy reads what "apt-cache policy" says of some packages.
func parsePolicy(output string) map[string]*offer {
	offers := map[string]*offer{}
	current, atInstalled := new(offer), false
	for line := range strings.SplitSeq(output, "\n") {
		switch fields := strings.Fields(line); {
		case len(fields) == 0:
		case line[0] != ' ':
			current = new(offer)
			offers[strings.TrimSuffix(line, ":")] = current
		case len(fields) == 2 && fields[0] == "Candidate:" && fields[1] != "(none)":
			current.candidate = fields[1]
		case strings.HasPrefix(line, " *** ") && len(fields) > 2:
			current.versions, atInstalled = append(current.versions, offeredVersion{number: fields[1], priority: number(fields[2])}), true
		case strings.HasPrefix(line, "      ") && len(current.versions) > 0:
			last := &current.versions[len(current.versions)-1]
			last.sources = append(last.sources, number(fields[0]))
			if atInstalled {
				current.index, atInstalled = strings.Join(fields[1:], " "), false
			}
		case strings.HasPrefix(line, "     ") && len(fields) > 1:
			current.versions = append(current.versions, offeredVersion{number: fields[0], priority: number(fields[1])})
		}
	}
	return offers
}

func number(text string) int {
	n, _ := strconv.Atoi(text) // apt prints nothing else in these columns.
	return n
}

// parseProviders reads from "apt-cache showpkg" which packages provide one name.
func parseProviders(output string) (names []string) {
	_, list, _ := strings.Cut(output, "\nReverse Provides:")
	for line := range strings.Lines(list) {
		if fields := strings.Fields(line); len(fields) > 1 && !slices.Contains(names, fields[0]) {
			names = append(names, fields[0])
		}
	}
	return names
}

// parseOrigins reads from a bare "apt-cache policy" who publishes each list of packages.
func parseOrigins(output string) map[string]string {
	origins := map[string]string{}
	var index string
	for line := range strings.SplitSeq(output, "\n") {
		switch first, rest, _ := strings.Cut(strings.TrimSpace(line), " "); first {
		case "release":
			if _, origin, found := strings.Cut(","+rest, ",o="); found {
				for _, next := range []string{",a=", ",n=", ",l=", ",c=", ",b="} {
					origin, _, _ = strings.Cut(origin, next) // An origin may itself hold commas.
				}
				origins[index] = origin
			}
		case "origin":
		default:
			index = strings.Join(strings.Fields(rest), " ")
		}
	}
	return origins
}

// List describes each installed package for package_facts.
func List(c *module.Call, found func(name string, details *module.Object)) error {
	s, err := readStatus(c, "*")
	if err != nil {
		return err
	}
	maps.DeleteFunc(s.records, func(_ string, r record) bool { return !r.unpacked() })
	names := slices.Sorted(maps.Keys(s.records))
	b := c.Batch()
	indexes := b.Add(tool.Op("apt-cache", "policy"))
	policy := b.Add(tool.Op(append([]string{"apt-cache", literalNames, "policy"}, names...)...))
	if err := b.Send(); err != nil {
		return err
	}
	origins, offers := parseOrigins(string(indexes.Exit.Stdout)), parsePolicy(string(policy.Exit.Stdout))
	for _, name := range names {
		r, origin := s.records[name], ""
		if offer := offers[name]; offer != nil {
			origin = origins[offer.index]
		}
		found(name, module.NewObject().Set("name", name).Set("version", r.version).Set("arch", r.arch).
			Set("category", r.section).Set("origin", origin))
	}
	return nil
}

package redhat

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/plugins/modules/packages/tool"
)

// findRepos replaces the patterns in enablerepo and disablerepo by the ids that they match. Roles name the
// repositories of several distributions at once, and dnf's command line refuses one that it lacks.
func (r *dnfRun) findRepos() error {
	enable, disable := tool.Items(r.EnableRepo), tool.Items(r.DisableRepo)
	if r.reposKnown || len(enable)+len(disable) == 0 {
		return nil
	}
	r.reposKnown, r.EnableRepo, r.DisableRepo = true, nil, nil
	ids, err := r.repoIDs("--all")
	for _, id := range ids {
		matches := func(pattern string) bool {
			return tool.Matches(pattern, id) || r.five && tool.Matches(strings.ToLower(pattern), strings.ToLower(id))
		}
		if slices.ContainsFunc(enable, matches) {
			r.EnableRepo = append(r.EnableRepo, id)
		} else if slices.ContainsFunc(disable, matches) {
			r.DisableRepo = append(r.DisableRepo, id)
		}
	}
	return err
}

func (r *dnfRun) repoIDs(flags ...string) (ids []string, err error) {
	output, err := r.ask(append([]string{"repolist"}, flags...)...)
	for line := range strings.Lines(output) {
		if id, _, _ := strings.Cut(strings.TrimSpace(line), " "); id != "" && !strings.HasPrefix(line, "repo id") {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// groupIDs returns what to give dnf for "@NAME". dnf5 installs groups and environments only by id, but describes them
// by their display names too.
func (r *dnfRun) groupIDs(spec string) (operands []string, err error) {
	if !r.five {
		return []string{spec}, nil
	}
	names, err := tool.Operands("a group's name", spec[1:])
	if err != nil {
		return nil, err
	}
	for _, kind := range []string{"group", "environment"} {
		output, err := r.ask(kind, "info", names[0])
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(output) {
			if key, id, _ := strings.Cut(line, ":"); strings.TrimRight(key, " ") == "Id" {
				operands = append(operands, "@"+strings.TrimSpace(id))
			}
		}
		if slices.Contains(operands, spec) {
			return []string{spec}, nil
		}
	}
	if len(operands) == 0 { // It may be a module. If not, dnf says so.
		return []string{spec}, nil
	}
	return operands, nil
}

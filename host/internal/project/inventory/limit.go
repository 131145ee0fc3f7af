package inventory

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// Limit returns a test for the hosts that --limit allows. The test also judges hosts that are added later.
func (inv *Inventory) Limit(limit string) (allowed func(*Host) bool, unmatched []string, err error) {
	terms, err := limitTerms(limit, inv.options.Config)
	if err != nil {
		return nil, nil, err
	}
	if len(terms) == 0 {
		return func(*Host) bool { return true }, nil, nil
	}
	l := &limiter{inv: inv, terms: terms}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if unmatched, err = l.update(); err != nil {
		return nil, nil, err
	}
	return l.allows, unmatched, nil
}

type limiter struct {
	inv   *Inventory
	terms []string
	// allowed holds for this graph at this version.
	graph   *graph
	version int
	allowed map[*Host]bool
}

func (l *limiter) update() (unmatched []string, err error) {
	s := selection{graph: l.inv.graph}
	hosts, err := s.evaluate(l.terms)
	l.graph, l.version, l.allowed = s.graph, s.version, setOf(hosts)
	return s.unmatched, err
}

func (l *limiter) allows(h *Host) bool {
	l.inv.mu.Lock()
	defer l.inv.mu.Unlock()
	if l.graph != l.inv.graph || l.version != l.graph.version {
		if _, err := l.update(); err != nil {
			l.graph.Warn.At(diag.Pos{}, "the limit now allows no host: %v", err)
		}
	}
	return l.allowed[h]
}

func limitTerms(limit string, c *config.Config) ([]string, error) {
	var terms []string
	for _, term := range splitPattern(limit) {
		path, isFile := strings.CutPrefix(term, "@")
		if !isFile {
			terms = append(terms, term)
			continue
		}
		data, err := bounded.ReadFile(c.Path(path))
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, diag.Errorf(diag.Pos{}, "cannot read the limit %s: %w", term, failure.Err).
				WithHint("what follows @ must be a file with one host or pattern on each line")
		}
		for line := range strings.Lines(strings.TrimPrefix(string(data), byteOrderMark)) {
			if line = strings.TrimSpace(line); line != "" {
				terms = append(terms, line)
			}
		}
	}
	return terms, nil
}

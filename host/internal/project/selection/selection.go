// Package selection decides which hosts a play runs on: its patterns, then --limit, then the slice, then its order.
package selection

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/inventory"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// ErrNoHosts is the cause of the error for a limit that leaves no host at all.
var ErrNoHosts = errors.New("no hosts")

// Selector selects hosts. Use it from one goroutine.
type Selector struct {
	Inventory *inventory.Inventory
	Limit     string

	slice *slice
	// quiet passes over patterns that match nothing.
	quiet bool
}

// CheckLimit refuses a limit that matches nothing, since that is usually a typing mistake.
func (s *Selector) CheckLimit() error {
	if s.Limit == "" || s.Inventory.Empty() {
		return nil
	}
	hosts, err := s.limited(s.Inventory.Hosts())
	if err == nil && len(hosts) == 0 {
		problem := diag.Errorf(diag.Pos{}, "--limit %s leaves no hosts to target", s.Limit).
			WithHint("check the spelling; if that is expected, a run takes --allow-empty")
		problem.Cause = ErrNoHosts
		return problem
	}
	return err
}

// Play returns a play's hosts in its order, and its patterns as text.
func (s *Selector) Play(play *playbook.Play, t *templar.Templar) (hosts []*inventory.Host, pattern string, err error) {
	patterns, err := Patterns(play, t)
	if err != nil {
		return nil, "", err
	}
	if hosts, err = s.matching(patterns); err != nil {
		return nil, "", diag.At(play.Own.ValuePos("hosts"), err)
	}
	if s.slice != nil {
		hosts = slices.DeleteFunc(hosts, func(h *inventory.Host) bool { return !s.slice.holds(h) })
	}
	if setting := play.Setting("order"); setting != nil {
		order, err := t.Resolve(setting.Raw)
		if err == nil && order != value.Omit {
			err = playbook.CheckValue("order", order, setting.Pos)
		}
		if err != nil {
			return nil, "", err
		}
		arrange(hosts, value.Str(order))
	}
	return hosts, strings.Join(patterns, ","), nil
}

// Peek returns the names of a play's hosts, and says nothing: the play reports what is wrong with them when it starts.
func (s *Selector) Peek(play *playbook.Play, t *templar.Templar) []string {
	if play.Setting("hosts") == nil {
		return nil
	}
	quiet := *s
	quiet.quiet = true
	hosts, _, _ := quiet.Play(play, t)
	names := make([]string, len(hosts))
	for i, host := range hosts {
		names[i] = host.Name
	}
	return names
}

// Patterns returns a play's hosts keyword, worked out.
func Patterns(play *playbook.Play, t *templar.Templar) ([]string, error) {
	setting := play.Setting("hosts")
	v, err := t.Resolve(setting.Raw)
	if err != nil {
		return nil, diag.At(setting.Pos, err)
	}
	return appendPatterns(nil, v), nil
}

func appendPatterns(patterns []string, v any) []string {
	items, ok := value.Seq(v)
	if !ok && v != nil && v != value.Omit {
		return append(patterns, value.Str(v))
	}
	for _, item := range items {
		patterns = appendPatterns(patterns, item)
	}
	return patterns
}

// matching returns the hosts that patterns select and the limit allows, in a slice that the caller may change.
func (s *Selector) matching(patterns []string) ([]*inventory.Host, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	hosts, unmatched, err := s.Inventory.Select(patterns...)
	if err == nil {
		err = s.mismatch(unmatched)
	}
	if err != nil {
		return nil, err
	}
	return s.limited(hosts)
}

func (s *Selector) limited(hosts []*inventory.Host) ([]*inventory.Host, error) {
	hosts = slices.Clone(hosts)
	if s.Limit == "" {
		return hosts, nil
	}
	allowed, unmatched, err := s.Inventory.Limit(s.Limit)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(hosts, func(h *inventory.Host) bool { return !allowed(h) }), s.mismatch(unmatched)
}

func (s *Selector) mismatch(patterns []string) error {
	if s.quiet {
		return nil
	}
	return s.Inventory.Mismatch(diag.Pos{}, patterns)
}

func arrange(hosts []*inventory.Host, order string) {
	if strings.HasSuffix(order, "sorted") {
		slices.SortFunc(hosts, func(a, b *inventory.Host) int { return strings.Compare(a.Name, b.Name) })
	}
	if strings.HasPrefix(order, "reverse_") {
		slices.Reverse(hosts)
	}
	if order == "shuffle" {
		rand.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	}
}

// Sizes returns the entries of the keyword serial.
func Sizes(serial any) []any {
	sizes, ok := value.Seq(serial)
	if !ok && serial != nil {
		return []any{serial}
	}
	return sizes
}

// Batches cuts hosts into batches of the given sizes, the last of which repeats. A percentage is one of all the
// hosts, and gives at least one. A size that is not positive takes all that are left.
func Batches[H any](hosts []H, sizes []any) [][]H {
	var batches [][]H
	for total := len(hosts); len(hosts) > 0; {
		size := 0
		if len(sizes) > 0 {
			entry := sizes[min(len(batches), len(sizes)-1)]
			number, _ := playbook.Percentage(entry)
			if size = int(number); strings.HasSuffix(value.Str(entry), "%") {
				size = max(1, int(number/100*float64(total)))
			}
		}
		if size <= 0 || size > len(hosts) {
			size = len(hosts)
		}
		batches, hosts = append(batches, hosts[:size]), hosts[size:]
	}
	return batches
}

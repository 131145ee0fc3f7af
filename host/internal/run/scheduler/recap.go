package scheduler

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action"
	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/format/jinja"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

func (s *Scheduler) recap() *abi.Recap {
	recap := &abi.Recap{Hosts: []abi.HostRecap{}, NeverStarted: s.neverStarted}
	for _, name := range slices.Sorted(maps.Keys(s.members)) {
		if totals := s.members[name].totals; totals != (abi.HostRecap{}) {
			totals.Host = name
			recap.Hosts = append(recap.Hosts, totals)
		}
	}
	if s.customStats.Len() > 0 {
		var err error
		recap.Custom, err = value.AppendJSON(nil, s.customStats, value.JSONOptions{})
		if err != nil {
			s.Env.Warn.At(diag.Pos{}, "the figures from set_stats cannot be shown: %v", err)
		}
	}
	return recap
}

// wholeRun stands for a host in the figures that are not kept for each.
const wholeRun = "_run"

func (s *Scheduler) addStats(host string, stats *action.Stats) {
	old, _ := s.customStats.Value(host).(*value.Map)
	figures := old.Clone()
	for name, v := range stats.Data.Named() {
		if before, ok := figures.Get(name); ok && stats.Aggregate {
			v = aggregate(before, v)
		}
		figures.Set(name, v)
	}
	s.customStats.Set(host, figures)
}

// aggregate adds two figures of one type, and merges mappings. Where that cannot be done, the first figure stays.
func aggregate(before, v any) any {
	if value.TypeName(before) != value.TypeName(v) {
		return before
	}
	if entries, isMap := before.(*value.Map); isMap {
		return value.Merge(entries, v.(*value.Map))
	}
	sum, err := jinja.Add(before, v)
	if err != nil {
		return before
	}
	return sum
}

// writeRetryFile lists the hosts that did not get through, for --limit @FILE.
func (s *Scheduler) writeRetryFile(book *playbook.Playbook) {
	if !config.RetryFilesEnabled.Get(s.Env.Config) || book.Path == "" {
		return
	}
	names := slices.Clone(s.neverStarted)
	for name, m := range s.members {
		if m.out() {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return
	}
	slices.Sort(names)
	dir := config.RetryFilesSavePath.Get(s.Env.Config)
	if dir == "" {
		dir = s.Env.Config.Path(filepath.Dir(book.Path))
	}
	path := filepath.Join(dir, strings.TrimSuffix(filepath.Base(book.Path), filepath.Ext(book.Path))+".retry")
	err := os.MkdirAll(dir, 0o755)
	if err == nil {
		err = atomicfile.Write(path, []byte(strings.Join(names, "\n")+"\n"), 0o644)
	}
	if err != nil {
		s.Env.Warn.At(diag.Pos{}, "the retry file cannot be written: %v", err)
		return
	}
	s.Env.Say("\tto retry, use: --limit @" + path + "\n")
}

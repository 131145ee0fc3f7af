package executor

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/action/statements"
	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

func (e *Executor) recap() *abi.Recap {
	recap := &abi.Recap{Hosts: []abi.HostRecap{}, NeverStarted: e.neverStarted}
	for _, name := range slices.Sorted(maps.Keys(e.members)) {
		if totals := e.members[name].totals; totals != (abi.HostRecap{}) {
			totals.Host = name
			recap.Hosts = append(recap.Hosts, totals)
		}
	}
	if e.customStats.Len() > 0 {
		var err error
		if recap.Custom, err = value.AppendJSON(nil, e.customStats, value.JSONOptions{}); err != nil {
			e.Warn.At(diag.Pos{}, "the figures from set_stats cannot be shown: %v", err)
		}
	}
	return recap
}

func (e *Executor) addStats(host string, stats *statements.Stats) {
	if !stats.PerHost {
		host = "_run"
	}
	old, _ := e.customStats.Value(host).(*value.Map)
	figures := old.Clone()
	for name, v := range stats.Data.Named() {
		if before, ok := figures.Get(name); ok && stats.Aggregate {
			v = aggregate(before, v)
		}
		figures.Set(name, v)
	}
	e.customStats.Set(host, figures)
}

// aggregate adds two figures of one type. Of two types, the first figure stays.
func aggregate(before, v any) any {
	if value.TypeName(before) != value.TypeName(v) {
		return before
	}
	switch before := before.(type) {
	case int:
		more, _ := v.(int)
		return before + more
	case float64:
		return before + v.(float64)
	case string:
		return before + v.(string)
	case *value.List:
		return value.NewList(slices.Concat(before.Items, v.(*value.List).Items)...)
	case *value.Map:
		return value.Merge(before, v.(*value.Map))
	}
	return v
}

// writeRetryFile lists the hosts that did not get through, for --limit @FILE.
func (e *Executor) writeRetryFile(book *playbook.Playbook) {
	if !config.RetryFilesEnabled.Get(e.Config) || book.Path == "" {
		return
	}
	names := slices.Clone(e.neverStarted)
	for name, m := range e.members {
		if m.out() {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return
	}
	slices.Sort(names)
	dir := config.RetryFilesSavePath.Get(e.Config)
	if dir == "" {
		dir = e.Config.Path(filepath.Dir(book.Path))
	}
	path := filepath.Join(dir, strings.TrimSuffix(filepath.Base(book.Path), filepath.Ext(book.Path))+".retry")
	err := os.MkdirAll(dir, 0o755)
	if err == nil {
		err = atomicfile.Write(path, []byte(strings.Join(names, "\n")+"\n"), 0o644)
	}
	if err != nil {
		e.Warn.At(diag.Pos{}, "the retry file cannot be written: %v", err)
		return
	}
	e.Say("\tto retry, use: --limit @" + path + "\n")
}

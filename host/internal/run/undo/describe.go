package undo

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/target/conn"
	"github.com/playwarden/playwarden/internal/rawtext"
)

// maxShown is the size of the largest file that a diff shows.
const maxShown = 128 << 10

// describe returns a line for each change, with its diff. A whole tree that comes or goes gets one.
func (m *machine) describe(ctx context.Context, changes map[string]*netChange) (lines []string, err error) {
	paths := slices.Sorted(maps.Keys(changes))
	tops, under := map[string]string{}, map[string]int{}
	for _, name := range paths {
		tops[name] = name
		above := changes[path.Dir(name)]
		if above != nil && above.now.Type != above.goal.Type && name != "/" && !m.Diff {
			tops[name] = tops[path.Dir(name)]
			under[tops[name]]++
			changes[tops[name]].whole = changes[tops[name]].whole || changes[name].whole
		}
	}
	for _, name := range paths {
		if tops[name] != name {
			continue
		}
		c := changes[name]
		verb, details := summarise(c)
		if under[name] > 0 {
			details = append(details, count(under[name], "path")+" under it")
		}
		if c.whole {
			details = append(details, "with files that are not the run's")
		}
		line := fmt.Sprintf("%-8s %s", verb, shownPath(name))
		if len(details) > 0 {
			line += " (" + strings.Join(details, ", ") + ")"
		}
		diff, err := m.diff(ctx, c)
		if err != nil {
			return nil, err
		}
		lines = append(lines, line+diff)
	}
	return lines, nil
}

func summarise(c *netChange) (verb string, details []string) {
	now, goal := &c.now, &c.goal
	add := func(differs bool, format string, args ...any) {
		if differs {
			details = append(details, fmt.Sprintf(format, args...))
		}
	}
	switch {
	case goal.Type == abi.Absent:
		return "remove", nil
	case now.Type == abi.Absent:
		return "recreate", nil
	case now.Type != goal.Type:
		return "restore", []string{fmt.Sprintf("%s -> %s", now.Type, goal.Type)}
	}
	add(c.content != 0 && !now.SameContent(goal), "content")
	add(now.Target != goal.Target, "link to %s", shownPath(goal.Target))
	add(now.Mode != goal.Mode, "mode %04o -> %04o", now.Mode, goal.Mode)
	add(now.UID != goal.UID || now.GID != goal.GID, "owner %d:%d -> %d:%d", now.UID, now.GID, goal.UID, goal.GID)
	add(now.Flags != goal.Flags, "flags")
	add(!now.SameXattrs(goal), "extended attributes")
	add(now.Type != abi.Directory && now.Links != goal.Links, "hard links")
	add(len(details) == 0, "times")
	return "restore", details
}

// diff returns the lines that follow a change's own, each after a newline.
func (m *machine) diff(ctx context.Context, c *netChange) (string, error) {
	now, goal := &c.now, &c.goal
	switch {
	case !m.Diff, now.Type != abi.Regular && goal.Type != abi.Regular, now.SameContent(goal), goal.Type == abi.Regular && c.content == 0:
		return "", nil
	case c.secret:
		return "\ndiff skipped: the file is secret", nil
	case now.Type == abi.Regular && now.Size > maxShown, goal.Type == abi.Regular && goal.Size > maxShown:
		return "\ndiff skipped: the file is too large", nil
	}
	var present []byte
	if now.Type == abi.Regular {
		replies, err := m.targets[c.way].Do(ctx, conn.Batch{Ops: []abi.Op{{Read: &abi.Read{Path: now.Path, Length: maxShown}}}})
		if err != nil {
			return "", err
		}
		if replies[0].Error != nil {
			return "\ndiff skipped: " + replies[0].Error.Message, nil
		}
		present = replies[0].Data
	}
	old, err := io.ReadAll(io.LimitReader(m.content(c.content), maxShown))
	if err != nil {
		return "", err
	}
	if bytes.IndexByte(present, 0) >= 0 || bytes.IndexByte(old, 0) >= 0 {
		return "\ndiff skipped: the file is binary", nil
	}
	name := shownPath(now.Path)
	return strings.TrimSuffix("\n"+udiff.Unified("now: "+name, "restored: "+name, string(present), string(old)), "\n"), nil
}

// shownPath quotes a path that could be mistaken for more than that.
func shownPath(name string) string {
	raw := rawtext.Unescape(name)
	if !utf8.ValidString(raw) || strings.ContainsFunc(raw, unicode.IsControl) {
		return strconv.Quote(raw)
	}
	return raw
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

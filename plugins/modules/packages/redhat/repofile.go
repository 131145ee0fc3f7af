package redhat

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A section is one repository of a .repo file.
type section struct {
	name     string
	settings []setting
}

type setting struct{ key, value string }

// parseRepoFile reads a .repo file, without its comments. An indented line continues the value before it.
func parseRepoFile(text string) (sections []section, err error) {
	indent := 0
	for i, raw := range strings.Split(text, "\n") {
		line := strings.TrimSpace(raw)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		var last *section
		if len(sections) > 0 {
			last = &sections[len(sections)-1]
		}
		depth := len(raw) - len(strings.TrimLeft(raw, " \t"))
		if last != nil && len(last.settings) > 0 && depth > indent {
			last.settings[len(last.settings)-1].value += "\n" + line
			continue
		}
		indent = depth
		switch end, sign := strings.LastIndexByte(line, ']'), strings.IndexAny(line, "=:"); {
		case line[0] == '[' && end > 1:
			sections = append(sections, section{name: line[1:end]})
		case last != nil && sign > 0:
			last.settings = append(last.settings, setting{strings.ToLower(strings.TrimSpace(line[:sign])), strings.TrimSpace(line[sign+1:])})
		default:
			return nil, fmt.Errorf("line %d is neither a [repository] nor one's setting", i+1)
		}
	}
	return sections, nil
}

func formatRepoFile(sections []section) string {
	var b strings.Builder
	for _, s := range sections {
		b.WriteString("[" + s.name + "]\n")
		for _, setting := range s.settings {
			b.WriteString(setting.key + " = " + strings.ReplaceAll(setting.value, "\n", "\n\t") + "\n")
		}
		b.WriteString("\n")
	}
	return b.String()
}

// outline writes sections sorted, so that two files with the same meaning have the same outline.
func outline(sections []section) string {
	byName := map[string]map[string]string{}
	for _, s := range sections {
		byName[s.name] = map[string]string{}
		for _, setting := range s.settings {
			byName[s.name][setting.key] = setting.value
		}
	}
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		b.WriteString("[" + name + "]\n")
		for _, key := range slices.Sorted(maps.Keys(byName[name])) {
			b.WriteString(key + " = " + byName[name][key] + "\n")
		}
		b.WriteString("\n")
	}
	return b.String()
}

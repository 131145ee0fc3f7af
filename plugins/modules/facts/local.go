package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/pytext"
	"github.com/playwarden/playwarden/sdk/module"
)

const ownerMayExecute = 0o100

// localFacts loads each NAME.fact in fact_path. One that cannot be loaded has the reason as its value.
func localFacts(s *survey, f *findings) {
	local := object()
	f.set("local", local)
	if s.FactPath == "" {
		return
	}
	for _, file := range s.glob(path.Join(s.FactPath, "*.fact")) {
		fact, err := localFact(s, file)
		if err != nil {
			fact = err.Error()
			f.warn(err.Error())
		}
		local.Set(strings.TrimSuffix(path.Base(file), ".fact"), fact)
	}
}

func localFact(s *survey, file string) (any, error) {
	var text string
	switch info := s.stat(file); {
	case info.Type != abi.Regular:
		return nil, module.Fail("Could not stat fact %s: it is not a file, or a link to one", file)
	case info.Mode&ownerMayExecute != 0:
		ran := s.ask(question{"run", file}, func() abi.Op { return abi.Op{Exec: &abi.Exec{Argv: []string{file}}} })
		if ran.Error != nil {
			return nil, module.Fail("Could not execute fact script %s: %w", file, ran.Error)
		}
		if ran.Exit.Code != 0 {
			return nil, module.Fail("Failure executing fact script %s: it exited with %d: %s", file, ran.Exit.Code, ran.Exit.Stderr)
		}
		text = string(ran.Exit.Stdout)
	default:
		read := s.readReply(file)
		if read.Error != nil {
			return nil, fmt.Errorf("error loading facts from %s: %w", file, read.Error)
		}
		text = string(read.Data)
	}
	if pytext.IsJSON(text) {
		return module.JSON(text), nil
	}
	sections, err := parseINI(text)
	if err != nil {
		return nil, fmt.Errorf("error loading facts from %s, which is neither JSON nor INI: %w", file, err)
	}
	facts, err := sections.resolve()
	if err != nil {
		return nil, fmt.Errorf("error loading facts as ini from %s: %w", file, err)
	}
	return facts, nil
}

// iniFile holds an *module.Object of strings for each section.
type iniFile struct{ sections, defaults *module.Object }

// parseINI reads the dialect of Python's configparser.
func parseINI(text string) (iniFile, error) {
	file := iniFile{object(), object()}
	var (
		section         *module.Object
		key             string
		indent, lineNum int
	)
	for line := range strings.Lines(text) {
		lineNum++
		content := strings.TrimSpace(line)
		depth, separator := len(line)-len(strings.TrimLeft(line, " \t")), strings.IndexAny(content, "=:")
		switch {
		case content == "" || content[0] == '#' || content[0] == ';':
		case key != "" && depth > indent:
			start, _ := section.Get(key)
			section.Set(key, fmt.Sprint(start, "\n", content))
		case content == "[DEFAULT]":
			section, key = file.defaults, ""
		case content[0] == '[' && strings.Contains(content, "]"):
			section, key = object(), ""
			file.sections.Set(content[1:strings.LastIndexByte(content, ']')], section)
		case section == nil || separator < 1:
			return file, fmt.Errorf("line %d is not a key and a value under a [section]", lineNum)
		default:
			key, indent = strings.ToLower(strings.TrimSpace(content[:separator])), depth
			section.Set(key, strings.TrimSpace(content[separator+1:]))
		}
	}
	return file, nil
}

// resolve gives each section the defaults, and replaces the references in its values.
func (f iniFile) resolve() (*module.Object, error) {
	facts := object()
	for name, v := range f.sections.All() {
		section, resolved := v.(*module.Object), object()
		for key, v := range f.defaults.All() {
			if _, own := section.Get(key); !own {
				section.Set(key, v)
			}
		}
		for key, v := range section.All() {
			text, err := interpolate(section, v.(string), 0)
			if err != nil {
				return nil, fmt.Errorf("%s in [%s]: %w", key, name, err)
			}
			resolved.Set(key, text)
		}
		facts.Set(name, resolved)
	}
	return facts, nil
}

// interpolate replaces %% and %(key)s.
func interpolate(section *module.Object, text string, depth int) (string, error) {
	const deepest = 10
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(text, "%")
		if out.WriteString(plain); !found {
			return out.String(), nil
		}
		if text, found = strings.CutPrefix(rest, "%"); found {
			out.WriteByte('%')
			continue
		}
		name, after, closed := strings.Cut(rest, ")s")
		v, known := section.Get(strings.ToLower(strings.TrimPrefix(name, "(")))
		if !closed || !known || !strings.HasPrefix(name, "(") || depth == deepest {
			return "", errors.New("a % must be doubled, or start a %(key)s that names another key")
		}
		replacement, err := interpolate(section, v.(string), depth+1)
		if err != nil {
			return "", err
		}
		out.WriteString(replacement)
		text = after
	}
}

func facter(s *survey, f *findings) {
	output, _ := s.output("facter", "--puppet", "--json")
	addForeign(f, "facter_", output)
}

func ohai(s *survey, f *findings) {
	output, _ := s.output("ohai")
	addForeign(f, "ohai_", output)
}

// addForeign adds the facts that another tool printed as JSON.
func addForeign(f *findings, prefix, output string) {
	var facts module.Object
	if output == "" {
		return
	}
	if err := json.Unmarshal([]byte(output), &facts); err != nil {
		f.warn("the " + prefix + "* facts cannot be read: " + err.Error())
	}
	for name, v := range facts.All() {
		f.facts.Set(prefix+factSpelling.Replace(name), v)
	}
}

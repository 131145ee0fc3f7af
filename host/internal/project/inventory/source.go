package inventory

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

const byteOrderMark = "\ufeff"

// errOtherFormat is what a format returns for a source that is not written in it.
var errOtherFormat = errors.New("no enabled inventory plugin reads it")

// doubtful wraps a format's error that leaves open whether the source is in another format.
type doubtful struct{ error }

// refusal wraps an error that no setting turns into a warning.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// formats holds the readers of sources, under the names of Ansible's inventory plugins.
var formats = map[string]func(*source) error{
	"advanced_host_list": func(s *source) error { return s.readHostList(true) },
	"auto":               func(s *source) error { return s.readPluginFile("") },
	"constructed":        func(s *source) error { return s.readPluginFile("constructed") },
	"generator":          func(s *source) error { return s.readPluginFile("generator") },
	"host_list":          func(s *source) error { return s.readHostList(false) },
	"ini":                (*source).readINI,
	"script":             (*source).readScript,
	"toml":               (*source).readTOML,
	"yaml":               (*source).readYAML,
}

// source is a file or a list of hosts that is being added to a graph.
type source struct {
	*graph
	path   string
	origin origin
	// piped is the content of a pipe, which can be read only once. It is nil for anything else.
	piped []byte
	// listed holds the hosts that a script or a listing names.
	listed []*node
}

// isBuiltin reports whether a name is that of one of Ansible's own inventory plugins.
func isBuiltin(plugin string) bool {
	return slices.Contains(strings.Fields("advanced_host_list auto constructed generator host_list ini script toml yaml"), fqcn.Short(plugin))
}

func isHostList(source string) bool {
	_, err := os.Stat(source)
	return err != nil && strings.Contains(source, ",")
}

// locate makes a source's path absolute.
func locate(source string, c *config.Config) string {
	path, err := filepath.Abs(c.Path(source))
	if err != nil || strings.Contains(source, ",") && isHostList(path) {
		return source
	}
	return path
}

func read(sources []string, o Options, previous map[string]*Host) (*graph, error) {
	g := newGraph(o, sources, previous)
	parsed, err := g.readEach(sources)
	switch {
	case err != nil:
		return nil, err
	case parsed, o.Passed != nil:
	case config.InventoryUnparsedIsFailed.Get(o.Config):
		return nil, diag.Errorf(diag.Pos{}, "no inventory source could be read").WithHint("name one with -i")
	case config.InventoryUnparsedWarning.Get(o.Config):
		o.Warn.At(diag.Pos{}, "no inventory source was read, so the only host is the implicit localhost")
	}
	// What a lone broken source got through stays out of the group all, as in Ansible.
	if parsed {
		g.settle(g.groups, g.hosts...)
	}
	if err := o.stop(g.runInventoryStage()); err != nil {
		return nil, err
	}
	return g, nil
}

// readEach reports whether any of the sources was parsed.
func (g *graph) readEach(sources []string) (parsed bool, err error) {
	for _, path := range sources {
		failure := g.readOne(path)
		// Ansible has no such limits, so to go on would be to run on other hosts than it does.
		if errors.Is(failure, errManyHosts) || errors.Is(failure, bounded.ErrTooLarge) {
			failure = refusal{diag.At(diag.In(path), failure)}
		}
		if _, refused := errors.AsType[refusal](failure); refused {
			if err := g.stop(failure); err != nil {
				return false, err
			}
			continue
		}
		if failure == nil {
			parsed = true
			continue
		}
		if errors.Is(failure, fs.ErrNotExist) && slices.Contains(config.HostList.Get(nil), path) {
			continue
		}
		problem := diag.At(diag.In(path), failure)
		problem.Msg = "cannot use this inventory source: " + problem.Msg
		if config.InventoryAnyUnparsedIsFailed.Get(g.Config) && g.Passed == nil {
			return false, refusal{problem}
		}
		g.pass(problem, brief(problem))
	}
	return parsed, nil
}

// brief returns a problem's message and hint, for a warning.
func brief(problem *diag.Error) string {
	if problem.Hint == "" {
		return problem.Msg
	}
	return problem.Msg + "\nhint: " + problem.Hint
}

func (g *graph) readOne(path string) error {
	s := &source{graph: g, path: path, origin: origin{file: path}}
	g.reading = path
	defer func() { g.reading = "" }()
	if !isHostList(path) {
		info, err := os.Stat(path)
		if err != nil {
			return diag.Errorf(diag.Pos{}, "%w", errors.Unwrap(err)).
				WithHint("to name hosts instead of a file, add a comma: -i %s,", filepath.Base(path))
		}
		if info.IsDir() {
			return g.readFolder(path)
		}
		if !info.Mode().IsRegular() {
			if s.piped, err = bounded.ReadFile(path); err != nil {
				return err
			}
		}
		s.origin.dir = filepath.Dir(path)
	}
	return s.read()
}

// read tries each enabled format. Of several failures it returns the first, which is the likeliest to be the cause.
func (s *source) read() error {
	var first error
	for _, name := range config.InventoryEnabled.Get(s.Config) {
		err := s.readAs(name)
		doubt, isDoubtful := errors.AsType[doubtful](err)
		switch {
		case err == nil:
			return nil
		case errors.Is(err, errOtherFormat):
		case errors.As(err, &refusal{}):
			return err
		case isDoubtful && first == nil:
			first = doubt.error
		case !isDoubtful && first == nil:
			return err
		}
	}
	if first == nil {
		return errOtherFormat
	}
	return first
}

func (g *graph) readFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var paths []string
	for _, entry := range entries {
		skip, err := g.ignores(entry.Name())
		if err != nil {
			return refusal{fmt.Errorf("the setting inventory_ignore_patterns: %w", err)}
		}
		if !skip {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	parsed, err := g.readEach(paths)
	if err == nil && !parsed && g.Passed == nil {
		return errors.New("the folder holds no inventory")
	}
	return err
}

func (g *graph) ignores(name string) (bool, error) {
	if name[0] == '.' || name == groupVarsFolder || name == hostVarsFolder || name == varsPluginsFolder {
		return true, nil
	}
	for _, pattern := range config.InventoryIgnorePatterns.Get(g.Config) {
		re, err := pyre.Compile(pattern, 0)
		if err != nil {
			return false, err
		}
		if m, err := re.Search(name); err != nil || m != nil && pattern != "" {
			return true, err
		}
	}
	return slices.ContainsFunc(config.InventoryIgnoreExts.Get(g.Config), func(ext string) bool {
		return ext != "" && strings.HasSuffix(name, ext)
	}), nil
}

func (s *source) isFile() bool { return s.origin.dir != nil }

// trust marks text as written by the user.
func (s *source) trust(text string, pos diag.Pos) any {
	trusted := value.Trust(text, pos)
	if _, plain := trusted.(string); plain {
		s.Loader.Note(text)
	}
	return trusted
}

// addHosts adds the hosts of an entry, which may have ranges and a port, to a group.
func (s *source) addHosts(in *group, entry string, vars *value.Map) error {
	names, port, err := s.expand(entry)
	for _, name := range names {
		s.addHost(in, name, port, vars)
	}
	return err
}

func (s *source) addHost(in *group, name string, port int, vars *value.Map) *node {
	n := s.ensureHost(name, port, s.origin)
	s.join(in, n)
	if vars.Len() > 0 {
		s.setVars(n.vars, vars)
	}
	return n
}

func (s *source) readHostList(withRanges bool) error {
	if s.isFile() {
		return errOtherFormat
	}
	for entry := range strings.SplitSeq(s.path, ",") {
		entry = strings.TrimSpace(entry)
		if entry == "" {
			continue
		}
		names, port := []string{entry}, 0
		if withRanges {
			var err error
			if names, port, err = s.expand(entry); err != nil {
				return err
			}
		} else if name, given, err := ParseAddress(entry); err == nil {
			names, port = []string{name}, given
		}
		for _, name := range names {
			if s.hostNamed[name] == nil {
				s.addHost(s.ungrouped, name, port, nil)
			}
		}
	}
	return nil
}

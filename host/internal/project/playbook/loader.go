package playbook

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/base/homedir"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/format/datafile"
	"github.com/playwarden/playwarden/host/internal/project/collection"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

// ErrMissing is the cause of an error about a playbook, role or task file that is not there.
var ErrMissing = errors.New("not found")

// Invalid is the error for a playbook or an included file that cannot be run.
type Invalid struct{ Problems diag.List }

func (e *Invalid) Error() string { return e.Problems.Error() }
func (e *Invalid) Unwrap() error { return e.Problems }

func (l *loading) err() error {
	if len(l.problems) == 0 {
		return nil
	}
	return &Invalid{l.problems}
}

// Modules finds what tasks call.
type Modules interface {
	// AddFolder makes the plugins beside a playbook or in a role known.
	AddFolder(dir string) error
	// Find returns the module with a name as a task spells it. With both a module and an error, the module cannot be
	// run, and the error is for the task that reaches it.
	Find(name string, collections []string, pos diag.Pos) (Module, error)
}

// Options are a Loader's surroundings.
type Options struct {
	Files       *datafile.Loader
	Modules     Modules
	Collections *collection.Finder
	// Templar gives the variables that are known without a host, for the names of imports and roles. The play is
	// still being loaded.
	Templar func(*Play, *Context) *templar.Templar
	// HasLookup reports whether a with_ keyword names a lookup.
	HasLookup func(name string) bool
	// RoleFound, if set, is told each role's folder before Modules.AddFolder is.
	RoleFound func(dir string)
	Warn      diag.Warn

	// These are the settings of similar names. LenientKeywords is invalid_task_attribute_failed, reversed.
	RolesPath                                                    []string
	MergeHashes, PrivateRoleVars, ForceHandlers, LenientKeywords bool
}

// Loader loads playbooks, and what their tasks include. It is safe for concurrent use.
type Loader struct {
	Options
	mu    sync.Mutex
	roles map[roleEntry]*roleFiles
}

// NewLoader returns a loader.
func NewLoader(o Options) *Loader { return &Loader{Options: o, roles: map[roleEntry]*roleFiles{}} }

// loading is the state of one call of a Loader. It goes on after a problem, so that all are reported at once.
type loading struct {
	*Loader
	problems diag.List
	// handlerSources and exposed collect what the roles that are met add to the play.
	handlerSources []handlerSource
	exposed        func(role *Role, public bool)
	// playbooks lists the files that are being imported.
	playbooks []string
	// parts and uses count towards the limits, and full is set once one is passed.
	parts int
	uses  map[string]int
	full  bool
	// actions holds what each task that has been read calls, since a shared role's tasks come up again and again.
	actions map[actionSource]*readAction
}

func (l *loading) fail(err error) { l.problems.Add(err) }

// reported is a problem that has been recorded, and may still be given a hint.
type reported struct{ problem *diag.Error }

func (r reported) hint(format string, args ...any) reported {
	return reported{r.problem.WithHint(format, args...)}
}

func (r reported) suggest(word string, candidates []string) reported {
	return reported{r.problem.Suggest(word, candidates)}
}

func (l *loading) failf(pos diag.Pos, format string, args ...any) reported {
	problem := diag.Errorf(pos, format, args...)
	if len(l.problems) == 0 || l.problems[len(l.problems)-1].Error() != problem.Error() {
		l.problems = append(l.problems, problem)
	}
	return reported{problem}
}

func (l *loading) missing(pos diag.Pos, format string, args ...any) reported {
	r := l.failf(pos, format, args...)
	r.problem.Cause = ErrMissing
	return r
}

// Load reads a playbook, given as a path or as the full name of a collection's playbook.
func (l *Loader) Load(path string) (*Playbook, error) {
	state := &loading{Loader: l}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	plays := state.playbookFile(path, dir, diag.Pos{}, nil)
	return &Playbook{Path: path, Plays: plays}, state.err()
}

// LoadPlay loads a play that is in no file, as an ad hoc command makes one.
func (l *Loader) LoadPlay(source *value.Map, dir string) (*Playbook, error) {
	state := &loading{Loader: l}
	state.addFolder(dir)
	play := state.play(source, diag.Pos{}, dir, nil)
	return &Playbook{Plays: []*Play{play}}, state.err()
}

func (l *loading) addFolder(dir string) {
	l.Collections.AddPlaybookDir(dir)
	l.fail(l.Modules.AddFolder(dir))
}

func (l *loading) findPlaybook(name, dir string) string {
	if owner, rest, ok := fqcn.Split(name); ok {
		if c := l.Collections.Find(owner); c != nil {
			base := c.Path(strings.TrimSuffix(strings.TrimSuffix(rest, ".yml"), ".yaml"), "playbooks")
			if path := firstFile(base+".yml", base+".yaml"); path != "" {
				return path
			}
		}
	}
	return absolute(dir, name)
}

// playbookFile loads the plays of a file. Imports lists the import_playbook entries that led to it, outermost first.
func (l *loading) playbookFile(name, dir string, pos diag.Pos, imports []*value.Map) []*Play {
	if !l.admit(pos) {
		return nil
	}
	path := l.findPlaybook(name, dir)
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		l.missing(pos, "the playbook %s could not be found", name).hint("there is no file %s", path)
		return nil
	}
	if !l.admitUse(path, pos) {
		return nil
	}
	if slices.Contains(l.playbooks, path) {
		l.failf(pos, "the playbook %s imports itself", name)
		return nil
	}
	l.playbooks = append(l.playbooks, path)
	defer func() { l.playbooks = l.playbooks[:len(l.playbooks)-1] }()

	dir = filepath.Dir(path)
	l.addFolder(dir)
	data, err := l.Files.Load(path)
	if err != nil {
		l.fail(err)
		return nil
	}
	list, ok := data.(*value.List)
	if !ok || len(list.Items) == 0 {
		l.failf(diag.In(path), "a playbook is a list of plays, and this is %s", describe(data)).
			hint(`start each play with "- hosts:"`)
		return nil
	}
	var plays []*Play
	for i, item := range list.Items {
		entry, ok := item.(*value.Map)
		if !ok {
			l.failf(list.Pos(i), "a play is a mapping, and this is %s", describe(item))
		} else if key := importKey(entry); key != "" {
			plays = append(plays, l.importPlaybook(entry, key, dir, imports)...)
		} else {
			plays = append(plays, l.play(entry, list.Pos(i), dir, imports))
		}
	}
	return plays
}

func importKey(entry *value.Map) string {
	for key := range entry.Named() {
		if fqcn.Short(key) == "import_playbook" {
			return key
		}
	}
	return ""
}

func (l *loading) importPlaybook(entry *value.Map, key, dir string, imports []*value.Map) []*Play {
	for name := range entry.Named() {
		switch {
		case name == key, name == "name", name == "vars", name == "when", name == "tags":
		case keywords[name].places&onPlaybookImport != 0:
			l.Warn.At(entry.KeyPos(name), "%s has no effect on import_playbook; set it on the imported plays", name)
		default:
			l.unknownKeyword(entry, name, onPlaybookImport)
		}
	}
	pos := entry.ValuePos(key)
	play := &Play{Dir: dir, Vars: l.vars(entry), Exposed: &Exposed{}}
	play.Context = &Context{play: play}
	name, ok := l.staticName(entry.Value(key), pos, play.Context, "import_playbook")
	if !ok {
		return nil
	}
	return l.playbookFile(name, dir, pos, append(slices.Clip(imports), entry))
}

// staticName works out the name of an import or a role, which cannot depend on a host.
func (l *loading) staticName(raw any, pos diag.Pos, ctx *Context, what string) (string, bool) {
	v := raw
	if value.IsRaw(raw) {
		var err error
		if v, err = l.Templar(ctx.play, ctx).Resolve(raw); err != nil {
			l.fail(diag.At(pos, err).WithHint("%s is worked out before the run, without a host's variables or facts", what))
			return "", false
		}
	}
	if isText(v) != "" || v == nil || v == "" {
		l.failf(pos, "%s needs a name, and this is %s", what, describe(v))
		return "", false
	}
	return strings.TrimSpace(value.Str(v)), true
}

func describe(v any) string {
	switch v := v.(type) {
	case nil:
		return "empty"
	case *value.Map:
		return "a mapping"
	case *value.List:
		if len(v.Items) == 0 {
			return "an empty list"
		}
		return "a list"
	case string, *value.Template:
		if v == "" {
			return "empty"
		}
		return "text"
	}
	return value.Repr(v)
}

func absolute(dir, name string) string {
	name = homedir.Expand(name)
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func firstFile(paths ...string) string {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}

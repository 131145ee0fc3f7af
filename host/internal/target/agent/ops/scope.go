package ops

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/playwarden/playwarden/abi"
)

// CodeOutside answers an operation that a scope does not cover. The engine ends the module's call on it.
const CodeOutside abi.Code = "outside_grant"

// Scope is what a module's grants are narrowed to. An empty list narrows nothing.
type Scope struct {
	// Read and Write hold absolute paths, each of which covers what is under it.
	Read  []string `json:"read,omitempty"`
	Write []string `json:"write,omitempty"`
	// Execute holds programs, by name or by path.
	Execute []string `json:"execute,omitempty"`
	// Network holds HOST, HOST:PORT and *.DOMAIN.
	Network []string `json:"network,omitempty"`
}

// pathsInUse keeps one call of a module from moving a link between another's check of a path and its use.
var pathsInUse sync.RWMutex

func outside(format string, args ...any) error { return failure(CodeOutside, format, args...) }

// runWithin runs an operation if each of the batch's scopes covers it.
func (c *call) runWithin(index int, op abi.Op, reply *abi.Reply) error {
	if len(c.Scopes) == 0 {
		return c.run(index, op, reply)
	}
	switch {
	case op.Exec != nil || op.Connect != nil:
	case op.Link != nil || op.Rename != nil || op.Remove != nil || op.Mkdir != nil || op.Write != nil:
		pathsInUse.Lock()
		defer pathsInUse.Unlock()
	default:
		pathsInUse.RLock()
		defer pathsInUse.RUnlock()
	}
	for _, scope := range c.Scopes {
		if err := (fence{c, scope}).admit(&op); err != nil {
			return err
		}
	}
	err := c.run(index, op, reply)
	if op.Glob != nil {
		reply.Paths = slices.DeleteFunc(reply.Paths, func(path string) bool { return c.mayRead(path, false) != nil })
	}
	if reply.System != nil && slices.ContainsFunc(c.Scopes, func(s Scope) bool { return len(s.Read) > 0 }) {
		reply.System.Env = nil
	}
	return err
}

// mayRead checks a path that an operation has come to by itself.
func (c *call) mayRead(path string, follow bool) error {
	for _, scope := range c.Scopes {
		if err := (fence{c, scope}).reads(path, follow); err != nil {
			return err
		}
	}
	return nil
}

// fence judges a call's operations by one scope.
type fence struct {
	*call
	Scope
}

// admit refuses an operation that it has no rule for. It may put a granted program's own path into op.
func (f fence) admit(op *abi.Op) error {
	switch {
	case op.Stat != nil:
		return f.describes(op.Stat.Path, op.Stat.Follow)
	case op.Space != nil:
		return f.describes(op.Space.Path, true)
	case op.Read != nil:
		return f.reads(op.Read.Path, true)
	case op.Walk != nil:
		return f.reads(op.Walk.Path, true)
	case op.Glob != nil:
		return f.matches("", op.Glob.Pattern)
	case op.Expand != nil:
		return f.expands(len(f.Read) > 0, op.Expand.Text)
	case op.Which != nil, op.IDs != nil, op.System != nil, op.Ping != nil:
		return nil
	case op.Exec != nil:
		op.Exec = new(*op.Exec)
		return f.exec(op.Exec)
	case op.HTTP != nil:
		op.HTTP = new(*op.HTTP)
		return f.request(op.HTTP)
	case op.Connect != nil:
		return f.dials(op.Connect.Host, op.Connect.Port)
	}
	return f.admitChange(op)
}

func (f fence) admitChange(op *abi.Op) error {
	switch {
	case op.Write != nil:
		op.Write = new(*op.Write)
		return f.replaces(op.Write)
	case op.Mkdir != nil:
		return f.makes(op.Mkdir)
	case op.Temp != nil:
		return f.makesTemp(op.Temp)
	case op.Link != nil && op.Link.Hard:
		return f.moves(op.Link.Target, op.Link.Path)
	case op.Link != nil:
		return f.plants(op.Link.Path)
	case op.Rename != nil:
		return f.moves(op.Rename.From, op.Rename.To)
	case op.Change != nil:
		return f.writes(op.Change.Path, op.Change.Follow)
	case op.Remove != nil:
		return f.writes(op.Remove.Path, false)
	}
	return outside("asked for an operation that cannot be kept within a narrowed grant")
}

func (f fence) replaces(op *abi.Write) (err error) {
	err = f.writes(op.Path, false)
	if op.Backup { // A backup copies what a link leads to.
		err = cmp.Or(err, f.writes(op.Path, true), f.reveals(op.Path, op.Path, true))
	}
	if op.From != "" {
		err = cmp.Or(err, f.reads(op.From, true))
	}
	if len(op.Validate) > 0 && err == nil {
		op.Validate, err = f.command(op.Validate, f.Dir, true)
	}
	return err
}

func (f fence) makes(op *abi.Mkdir) error {
	err := f.writes(op.Path, false)
	if op.Parents && err == nil {
		return f.writes(f.missingFolders(op.Path)[0], false)
	}
	return err
}

func (f fence) makesTemp(op *abi.Temp) error {
	if len(f.Write) > 0 && (op.Scratch || strings.Contains(op.Prefix+op.Suffix, "/")) {
		return outside("asked for a temporary file outside the paths that it may write")
	}
	return f.writes(cmp.Or(op.Dir, f.tempDir()), true)
}

// moves checks giving a file another name, under which it can then be changed and perhaps read.
func (f fence) moves(from, to string) error {
	return cmp.Or(f.writes(from, false), f.plants(to), f.reveals(from, to, false))
}

// expands keeps the environment from a module whose grant is narrowed.
func (f fence) expands(narrowed bool, texts ...string) error {
	for _, text := range texts {
		if narrowed && strings.Contains(text, "$") {
			return outside("asked for environment variables in %q, which a narrowed grant does not cover", text)
		}
	}
	return nil
}

func (f fence) exec(op *abi.Exec) (err error) {
	if len(f.Execute) == 0 {
		return nil
	}
	for name := range op.Env {
		if !isHarmless(name) {
			return outside("set %q for a program, which could make that run other code", name)
		}
	}
	if op.Job != nil && op.Job.Remove != "" && len(f.Write) > 0 {
		return outside("asked a job to remove %q later, when the path can no longer be checked", op.Job.Remove)
	}
	dir := cmp.Or(f.abs(op.Dir), f.Dir)
	for _, pattern := range []string{op.Creates, op.Removes} {
		if pattern != "" {
			err = cmp.Or(err, f.matches(dir, pattern))
		}
	}
	if err == nil && len(op.Argv) > 0 {
		op.Argv, err = f.command(op.Argv, dir, op.Expand)
	}
	return err
}

// isHarmless reports whether a variable only changes how a program talks.
func isHarmless(name string) bool {
	talk := []string{"LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "LC_NUMERIC", "LC_TIME", "TZ", "COLUMNS", "NO_COLOR"}
	return slices.Contains(talk, name)
}

// command returns argv with the path of the granted program that it names. Running that path leaves no link to swap.
// The name must match too, because one file can be many programs.
func (f fence) command(argv []string, dir string, expand bool) ([]string, error) {
	if len(f.Execute) == 0 {
		return argv, nil
	}
	if err := f.expands(expand, argv...); err != nil {
		return nil, err
	}
	folders := f.environment(nil).path()
	name := func(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }
	for _, granted := range f.Execute {
		if name(granted) != name(argv[0]) {
			continue
		}
		path, err := findProgram(f.workingDir(), slices.Concat(folders, sbinFolders), granted)
		if err != nil {
			return nil, err
		}
		if !strings.Contains(argv[0], "/") || sameFile(under(dir, argv[0]), path) {
			return append([]string{path}, argv[1:]...), nil
		}
	}
	return nil, outside("tried to run %q, and may run only %s", argv[0], strings.Join(f.Execute, ", "))
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

package ops

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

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

// outside refuses an operation. grant is the least that would have allowed it, or empty if none would.
func outside(grant, format string, args ...any) error {
	refusal := failure(CodeOutside, format, args...)
	refusal.Grant = grant
	return refusal
}

// holdPaths keeps paths as they were checked until an operation has ended, and returns the function that lets them go.
func holdPaths(effect Effect) (release func()) {
	if effect == Writes {
		pathsInUse.Lock()
		return pathsInUse.Unlock
	}
	pathsInUse.RLock()
	return pathsInUse.RUnlock
}

// mayRead checks a path that an operation has come to by itself.
func (c *batchRun) mayRead(path string, follow bool) error {
	for _, scope := range c.Scopes {
		if err := (fence{c, scope}).reads(path, follow); err != nil {
			return err
		}
	}
	return nil
}

// fence judges a call's operations by one scope.
type fence struct {
	*batchRun
	Scope
}

// admit checks the paths that the table lists for an operation.
func (f fence) admit(paths []Path) error {
	checks := map[Access]func(string, bool) error{Described: f.describes, Read: f.reads, Written: f.writes}
	for _, path := range paths {
		if err := checks[path.Access](path.Name, path.Follow); err != nil {
			return err
		}
	}
	return nil
}

// replaces may put a granted program's own path into op.
func (f fence) replaces(op *abi.Write) (err error) {
	// New content keeps the old file's mode, and so does a backup.
	err = cmp.Or(f.refuseSetID(op.Path, orElse(op.Mode, 0)), f.refuseSetIDFile(op.Path, op.Backup))
	if op.Backup { // A backup copies what a link leads to, into a new file beside the path.
		err = cmp.Or(err, f.writes(op.Path, true), f.reveals(op.Path, op.Path, true), f.writes(op.Path+".backup~", false))
	}
	if len(op.Validate) > 0 && err == nil {
		op.Validate, err = f.command(op.Validate, f.Dir, true)
	}
	return err
}

// changes lets a folder be setgid, which only decides the group of new files.
func (f fence) changes(op *abi.Change) error {
	if isFolder(f.abs(op.Path)) {
		return nil
	}
	return f.refuseSetID(op.Path, orElse(op.Mode, 0))
}

func (f fence) links(op *abi.Link) error {
	if op.Hard {
		return cmp.Or(f.moves(op.Target, op.Path), f.refuseSetIDFile(op.Target, false))
	}
	return f.plants(op.Path)
}

// refuseSetID keeps a narrowed grant from making a program that runs with its owner's or its group's rights, which
// would reach every path.
func (f fence) refuseSetID(path string, mode uint32) error {
	if len(f.Write) > 0 && mode&(syscall.S_ISUID|syscall.S_ISGID) != 0 {
		return outside("write", "tried to make or rewrite the setuid or setgid file %q, which a narrowed grant does not cover", path)
	}
	return nil
}

func (f fence) refuseSetIDFile(path string, follow bool) error {
	file, err := inspect(f.abs(path), follow)
	if err != nil || file.Type != abi.Regular {
		return nil // The operation meets the error too.
	}
	return f.refuseSetID(path, file.Mode)
}

func (f fence) makesParents(op *abi.Mkdir) error {
	if !op.Parents {
		return nil
	}
	return f.writes(f.missingFolders(op.Path)[0], false)
}

func (f fence) makesTemp(op *abi.Temp) error {
	if len(f.Write) > 0 && (op.Scratch || strings.Contains(op.Prefix+op.Suffix, "/")) {
		return outside("write", "asked for a temporary file outside the paths that it may write")
	}
	return f.writes(cmp.Or(op.Dir, f.tempDir()), true)
}

// moves checks giving a file another name, under which it can then be changed and perhaps read.
func (f fence) moves(from, to string) error {
	return cmp.Or(f.plants(to), f.reveals(from, to, false))
}

// expands keeps the environment from a module whose read is narrowed.
func (f fence) expands(narrowed bool, text string) error {
	return refuseVariables("read", narrowed, text)
}

// refuseVariables keeps the environment from a module whose grant of some kind is narrowed.
func refuseVariables(kind string, narrowed bool, texts ...string) error {
	for _, text := range texts {
		if narrowed && strings.Contains(text, "$") {
			return outside(kind, "asked for environment variables in %q, which a narrowed grant does not cover", text)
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
			return outside("execute", "set %q for a program, which could make that run other code", name)
		}
	}
	if op.Job != nil && op.Job.Remove != "" && len(f.Write) > 0 {
		return outside("write", "asked a job to remove %q later, when the path can no longer be checked", op.Job.Remove)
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
	if err := refuseVariables("execute", expand, argv...); err != nil {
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
	program := argv[0]
	if strings.Contains(program, "/") {
		program = filepath.Clean(under(dir, program))
	}
	return nil, outside("execute:"+program, "tried to run %q, and may run only %s", argv[0], strings.Join(f.Execute, ", "))
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

package ops

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// umask is read while the program starts, because reading it means setting it for a moment.
var umask = func() uint32 {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return uint32(mask)
}()

// environment holds NAME=value entries, each name once.
type environment []string

func (c *batchRun) environment(extra map[string]string) environment {
	env := environment(os.Environ())
	if c.Dir != "" {
		env.set("PWD", c.Dir)
	}
	for _, layer := range []map[string]string{c.Env, extra} {
		for _, name := range slices.Sorted(maps.Keys(layer)) {
			env.set(name, layer[name])
		}
	}
	return env
}

func (e environment) index(name string) int {
	prefix := name + "="
	return slices.IndexFunc(e, func(entry string) bool { return strings.HasPrefix(entry, prefix) })
}

func (e *environment) set(name, value string) {
	if i := e.index(name); i >= 0 {
		(*e)[i] = name + "=" + value
		return
	}
	*e = append(*e, name+"="+value)
}

func (e environment) get(name string) (string, bool) {
	if i := e.index(name); i >= 0 {
		return e[i][len(name)+1:], true
	}
	return "", false
}

func (e environment) path() []string {
	path, ok := e.get("PATH")
	if !ok {
		path = "/bin:/usr/bin"
	}
	return strings.Split(path, ":")
}

func (c *batchRun) expand(text string, env environment) string {
	text = expandVariables(text, env)
	if !strings.HasPrefix(text, "~") {
		return text
	}
	name, _, _ := strings.Cut(text[1:], "/")
	home, known := env.get("HOME")
	if name != "" {
		home = c.userNamed(name).column(columnHome)
		known = home != ""
	} else if !known {
		home = c.userByID(os.Getuid()).column(columnHome)
		known = home != ""
	}
	if !known {
		return text
	}
	return cmp.Or(strings.TrimRight(home, "/")+text[1+len(name):], "/")
}

func expandVariables(text string, env environment) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		text = strings.TrimLeftFunc(after, isNameRune)
		name := after[:len(after)-len(text)]
		if strings.HasPrefix(after, "{") {
			if braced, rest, closed := strings.Cut(after[1:], "}"); closed {
				name, text = braced, rest
			}
		}
		value, known := env.get(name)
		if !known || name == "" {
			value = "$" + after[:len(after)-len(text)]
		}
		out.WriteString(value)
	}
}

func isNameRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// sbinFolders hold programs, and are not on every user's PATH.
var sbinFolders = []string{"/sbin", "/usr/sbin", "/usr/local/sbin"}

func (c *batchRun) which(names []string) []string {
	folders := append(c.environment(nil).path(), sbinFolders...)
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i], _ = findProgram(c.Dir, folders, name) // One that is not found is left empty.
	}
	return paths
}

// findProgram looks for a program in folders, as a shell in dir would.
func findProgram(dir string, folders []string, name string) (string, error) {
	if strings.Contains(name, "/") {
		folders = []string{""}
	}
	var reason error = syscall.ENOENT
	for _, folder := range folders {
		path := under(dir, under(cmp.Or(folder, "."), name))
		info, err := os.Stat(path)
		if err != nil {
			if len(folders) == 1 {
				reason = err
			}
			continue
		}
		if !info.IsDir() && unix.Access(path, unix.X_OK) == nil {
			return path, nil
		}
		reason = syscall.EACCES
	}
	return "", pathError("run", name, reason)
}

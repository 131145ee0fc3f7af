package lookups

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/internal/python/pyre"
)

// treeWalk lists trees. A path that an earlier tree had is left out.
type treeWalk struct {
	exclude *pyre.Regexp
	seen    map[string]bool
	entries []any
}

func filetree(c *call) ([]any, error) {
	w := &treeWalk{seen: map[string]bool{}}
	if pattern := c.text("exclude", ""); pattern != "" {
		var err error
		if w.exclude, err = pyre.Compile(pattern, 0); err != nil {
			return nil, fmt.Errorf("exclude: %w", err)
		}
	}
	_, err := c.eachText(func(term string) ([]any, error) {
		dir, name := filepath.Split(term)
		found, _ := c.search(c.searchPath(), filesFolder, cmp.Or(dir, "."), name)
		root := strings.TrimSuffix(found, "/") + "/" + name
		if found == "" {
			return nil, nil
		}
		c.t.NoteSought(root, templar.WholeTree)
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			return nil, nil
		}
		return nil, w.walk(root, "")
	})
	return w.entries, err
}

// walk lists a folder's folders, then its files, and then what is below.
func (w *treeWalk) walk(root, dir string) error {
	entries, err := os.ReadDir(filepath.Join(root, dir))
	if err != nil {
		return err
	}
	var folders, others []string
	for _, entry := range entries {
		if w.exclude != nil {
			if m, err := w.exclude.Match(entry.Name()); err != nil {
				return err
			} else if m != nil {
				continue
			}
		}
		if path := filepath.Join(dir, entry.Name()); entry.IsDir() {
			folders = append(folders, path)
		} else if entry.Type()&^fs.ModeSymlink == 0 {
			others = append(others, path)
		}
	}
	for _, path := range append(folders[:len(folders):len(folders)], others...) {
		if err := w.describe(root, path); err != nil {
			return err
		}
	}
	for _, path := range folders {
		if err := w.walk(root, path); err != nil {
			return err
		}
	}
	return nil
}

func (w *treeWalk) describe(root, path string) error {
	if w.seen[path] {
		return nil
	}
	w.seen[path] = true
	full := filepath.Join(root, path)
	var st unix.Stat_t
	if err := unix.Lstat(full, &st); err != nil {
		return fmt.Errorf("%s: %w", full, err)
	}
	entry := value.MapOf("root", root, "path", path, "state", "directory")
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		entry.Update(value.MapOf("state", "file", "src", full))
	case unix.S_IFLNK:
		target, err := os.Readlink(full)
		if err != nil {
			return err
		}
		entry.Update(value.MapOf("state", "link", "src", target))
	}
	uid, gid := int(st.Uid), int(st.Gid)
	entry.Update(value.MapOf("uid", uid, "gid", gid, "owner", uid, "group", gid, "mode", fmt.Sprintf("0%03o", st.Mode&0o7777),
		"size", int(st.Size), "mtime", seconds(st.Mtim), "ctime", seconds(st.Ctim)))
	if owner, err := user.LookupId(strconv.Itoa(uid)); err == nil {
		entry.Set("owner", owner.Username)
	}
	if group, err := user.LookupGroupId(strconv.Itoa(gid)); err == nil {
		entry.Set("group", group.Name)
	}
	w.entries = append(w.entries, entry)
	return nil
}

func seconds(t unix.Timespec) float64 { return float64(t.Sec) + float64(t.Nsec)/1e9 }

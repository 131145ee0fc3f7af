package ops

import (
	"errors"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/rawtext"
)

// Probe asks for the node at a path.
type Probe struct {
	Path string `json:"path"`
	// Literal takes the path as a Node's: if there is now a link on its way, nothing is there. Otherwise the path is
	// resolved as an operation's would be, and with Follow its last part too.
	Literal bool `json:"literal,omitempty"`
	Follow  bool `json:"follow,omitempty"`
	// Tree asks for all that is under a folder, List for its names, and Sum for the digests of files.
	Tree bool `json:"tree,omitempty"`
	List bool `json:"list,omitempty"`
	Sum  bool `json:"sum,omitempty"`
}

// Finding answers a Probe.
type Finding struct {
	Node Node `json:"node"`
	// Above has the nearest folder above that exists, and then those that are missing. A literal probe lacks it.
	Above []Node `json:"above,omitempty"`
	// Under has the tree, each folder before what it holds.
	Under []Node `json:"under,omitempty"`
}

func (c *batchRun) probe(p Probe) (found Finding) {
	path := rawtext.Unescape(p.Path)
	if p.Literal && !isLiteral(path) {
		return Finding{Node: Node{Path: p.Path, Type: abi.Absent}}
	}
	if !p.Literal {
		given := under(c.workingDir(), path)
		at, err := locate(given, p.Follow)
		if errors.Is(err, syscall.ENOENT) { // It climbs out of a folder that is yet to be made.
			at.path, err = realPath(given), nil
		}
		if err != nil {
			return Finding{Node: Node{Path: p.Path, Error: Describe(err)}}
		}
		path, found.Above = at.path, c.nodesAbove(at.path)
	}
	found.Node = c.node(path, p.Sum)
	if found.Node.Type != abi.Directory {
		return found
	}
	var err error
	if p.Tree {
		found.Under, err = c.appendTree(nil, path, p.Sum)
	}
	if err != nil {
		found.Node.Error, found.Under = Describe(err), nil
	}
	if p.List {
		names, _ := list(path) // Removing it fails then, and says why.
		for _, name := range names {
			found.Node.Names = append(found.Node.Names, rawtext.Escape(name))
		}
	}
	return found
}

// isLiteral reports whether an absolute path has no link before its last part.
func isLiteral(path string) bool { return realPath(filepath.Dir(path)) == filepath.Dir(path) }

func (c *batchRun) nodesAbove(path string) (nodes []Node) {
	for path != "/" && (len(nodes) == 0 || nodes[0].Type == abi.Absent) {
		path = filepath.Dir(path)
		nodes = slices.Insert(nodes, 0, c.node(path, false))
	}
	return nodes
}

func (c *batchRun) appendTree(nodes []Node, dir string, sum bool) ([]Node, error) {
	names, err := list(dir)
	for _, name := range names {
		if err = c.ctx.Err(); err != nil {
			break
		}
		if len(nodes) == MaxEntries {
			return nil, failure(abi.CodeTooLarge, "the tree has more than %d entries", MaxEntries)
		}
		path := filepath.Join(dir, name)
		node := c.node(path, sum)
		if node.Error != nil {
			return nil, node.Error
		}
		if nodes = append(nodes, node); node.Type == abi.Directory {
			nodes, err = c.appendTree(nodes, path, sum)
		}
		if err != nil {
			break
		}
	}
	return nodes, err
}

// TwinSearch asks for another name of a file that had several.
type TwinSearch struct {
	// Node is the file as it was. A twin must still be like that.
	Node Node `json:"node"`
	// Hints are tried first, whatever their inodes. Avoid lists names that do not count.
	Hints []string `json:"hints,omitempty"`
	Avoid []string `json:"avoid,omitempty"`
}

// twinFinder looks for inodes in ever wider folders around a file, as far as its file system reaches.
type twinFinder struct {
	*batchRun
	searches []TwinSearch
	found    []string
	// wanted has the searches that are open, by the number of their inode.
	wanted  map[uint64][]int
	visited map[string]bool
	budget  int
}

func (c *batchRun) findTwins(searches []TwinSearch) []string {
	const mostEntries = 1_000_000
	f := &twinFinder{
		batchRun: c, searches: searches, found: make([]string, len(searches)),
		wanted: map[uint64][]int{}, visited: map[string]bool{}, budget: mostEntries,
	}
	for i, search := range searches {
		if !slices.ContainsFunc(search.Hints, func(hint string) bool { return f.accept(i, rawtext.Unescape(hint)) }) {
			f.wanted[search.Node.Inode] = append(f.wanted[search.Node.Inode], i)
		}
	}
	for i, search := range searches {
		var device uint64
		for dir := rawtext.Unescape(search.Node.Path); f.found[i] == "" && dir != "/"; {
			dir = filepath.Dir(dir)
			folder, err := inspect(dir, false)
			if err != nil || folder.Type != abi.Directory {
				continue
			}
			if device != 0 && device != folder.Device {
				break
			}
			device = folder.Device
			f.visit(dir, device)
		}
	}
	return f.found
}

func (f *twinFinder) accept(i int, path string) bool {
	search := &f.searches[i]
	name := rawtext.Escape(path)
	if name == search.Node.Path || slices.Contains(search.Avoid, name) || !isLiteral(path) {
		return false
	}
	node := f.node(path, true)
	if !node.SameContent(&search.Node) || !node.SameAttributes(&search.Node) || node.Mtime != search.Node.Mtime {
		return false
	}
	f.found[i] = name
	return true
}

func (f *twinFinder) visit(dir string, device uint64) {
	if f.visited[dir] {
		return
	}
	f.visited[dir] = true
	names, _ := list(dir) // What cannot be listed has no twin that could be used.
	for _, name := range names {
		if f.budget--; f.budget < 0 || len(f.wanted) == 0 || f.ctx.Err() != nil {
			return
		}
		file, err := inspect(filepath.Join(dir, name), false)
		switch {
		case err != nil || file.Device != device:
		case file.Type == abi.Directory:
			f.visit(file.Path, device)
		case f.wanted[file.Inode] != nil:
			f.wanted[file.Inode] = slices.DeleteFunc(f.wanted[file.Inode], func(i int) bool { return f.accept(i, file.Path) })
			if len(f.wanted[file.Inode]) == 0 {
				delete(f.wanted, file.Inode)
			}
		}
	}
}

package testtree

import "strconv"

// args are a task's arguments.
type args map[string]any

func inRoot(path string) string { return "{{ root }}/" + path }

// withAttributes sometimes adds one of the modes, an owner and a group.
func (g generator) withAttributes(modes []string, a args) args {
	if g.IntN(2) == 0 {
		a["mode"] = pick(g, modes)
	}
	for _, key := range []string{"owner", "group"} {
		if len(g.Owners) > 0 && g.IntN(4) == 0 {
			a[key] = strconv.Itoa(pick(g, g.Owners))
		}
	}
	return a
}

func (g generator) often() bool { return g.IntN(4) > 0 }

// taskKinds has a maker for each kind of task, which returns a module's name and its arguments.
var taskKinds = []func(g generator) (string, args){
	func(g generator) (string, args) {
		return "file", g.withAttributes(directoryModes, args{"path": inRoot(g.directory()), "state": "directory"})
	},
	func(g generator) (string, args) {
		return "file", g.withAttributes(directoryModes, args{"path": inRoot(g.directory()), "state": "directory", "recurse": true, "follow": false})
	},
	func(g generator) (string, args) { return "file", args{"path": inRoot(g.path()), "state": "absent"} },
	func(g generator) (string, args) {
		return "file", g.withAttributes(fileModes, args{"path": inRoot(g.file()), "state": "file"})
	},
	func(g generator) (string, args) {
		return "file", args{"path": inRoot(g.file()), "state": "touch", "follow": g.often()}
	},
	func(g generator) (string, args) {
		target := inRoot(g.path())
		if g.IntN(2) == 0 {
			target = g.path()
		}
		return "file", args{"path": inRoot(g.file()), "src": target, "state": "link", "force": g.often(), "follow": false}
	},
	func(g generator) (string, args) {
		return "file", args{"path": inRoot(g.file()), "src": inRoot(g.file()), "state": "hard", "force": g.often()}
	},
	func(g generator) (string, args) {
		return "copy", g.withAttributes(fileModes, args{"dest": inRoot(g.file()), "content": g.text(), "follow": g.often(), "force": g.often()})
	},
	func(g generator) (string, args) {
		return "copy", g.withAttributes(fileModes, args{"dest": inRoot(g.directory() + "/"), "src": pick(g, []string{"tree/", "binary"})})
	},
	func(g generator) (string, args) {
		return "copy", args{"dest": inRoot(g.path()), "src": inRoot(g.path()), "remote_src": true}
	},
	func(g generator) (string, args) {
		return "template", g.withAttributes(fileModes, args{"dest": inRoot(g.file()), "src": "conf.j2"})
	},
	func(g generator) (string, args) {
		line := g.line()
		return "lineinfile", args{"path": inRoot(g.file()), "regexp": "^" + line[:len("key0=")], "line": line, "create": g.often()}
	},
	func(g generator) (string, args) {
		return "blockinfile", g.withAttributes(fileModes, args{"path": inRoot(g.file()), "block": g.text(), "create": g.often()})
	},
	func(g generator) (string, args) {
		return "replace", args{"path": inRoot(g.file()), "regexp": "=[01]", "replace": "=2"}
	},
	func(g generator) (string, args) {
		return "ini_file", args{"path": inRoot(g.file()), "section": "main", "option": "level", "value": strconv.Itoa(g.IntN(3))}
	},
	func(g generator) (string, args) {
		return "assemble", args{"dest": inRoot(g.file()), "src": inRoot(g.directory())}
	},
	func(g generator) (string, args) {
		return "unarchive", args{"dest": inRoot(g.directory()), "src": "archive.tar.gz"}
	},
}

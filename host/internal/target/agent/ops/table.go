package ops

import (
	"cmp"
	"slices"

	"github.com/playwarden/playwarden/abi"
)

var (
	needsRead       = []abi.Capability{abi.CapRead}
	needsWrite      = []abi.Capability{abi.CapWrite}
	needsExecute    = []abi.Capability{abi.CapExecute}
	needsNetwork    = []abi.Capability{abi.CapNetwork}
	needsController = []abi.Capability{abi.CapController}
)

// table has a row for each operation that modules have. Capabilities, check mode, narrowed grants, the batching and
// the repeating of requests, and the check of an agent's replies all go by it.
var table = byType(slices.Concat(lookingRows, writingRows, programRows, engineRows)...)

var lookingRows = []operation{
	row[abi.Stat]{
		needs: needsRead,
		names: func(op *abi.Stat) []*string { return append(partNames(&op.Join), &op.Path) },
		describe: func(op *abi.Stat, i *Info) {
			if op.Join.HasHandles() {
				i.Needs, i.Place = needsController, InEngine
				return
			}
			i.uses(Described, op.Path, op.Follow)
			i.usesParts(op.Join)
		},
		run: func(c step, op *abi.Stat, r *abi.Reply) (err error) {
			r.File, err = c.stat(*op)
			return err
		},
		answered: func(_ *abi.Stat, r *abi.Reply) bool { return r.File != nil },
	},
	row[abi.Read]{
		needs: needsRead,
		names: func(op *abi.Read) []*string { return []*string{&op.Path} },
		describe: func(op *abi.Read, i *Info) {
			if op.Handle != 0 {
				i.Needs, i.Place = needsController, InEngine
				return
			}
			i.uses(Read, op.Path, true)
		},
		run:      step.readOrSearch,
		answered: func(op *abi.Read, r *abi.Reply) bool { return r.Text == nil || op.Search != nil },
	},
	row[abi.Preview]{
		needs:    needsRead,
		names:    func(op *abi.Preview) []*string { return []*string{&op.Path} },
		describe: func(op *abi.Preview, i *Info) { i.uses(Read, op.Path, true) },
		run:      step.preview,
		answered: func(_ *abi.Preview, r *abi.Reply) bool { return r.Text != nil },
	},
	row[abi.Walk]{
		needs:    needsRead,
		names:    func(op *abi.Walk) []*string { return []*string{&op.Path, &op.After} },
		describe: func(op *abi.Walk, i *Info) { i.uses(Read, cmp.Or(op.Path, "."), true) },
		run: func(c step, op *abi.Walk, r *abi.Reply) (err error) {
			r.Files, err = c.walk(op)
			return err
		},
	},
	row[abi.Glob]{
		needs:   needsRead,
		names:   func(op *abi.Glob) []*string { return []*string{&op.Pattern} },
		confine: func(f fence, op *abi.Glob) error { return f.matches("", op.Pattern) },
		run: func(c step, op *abi.Glob, r *abi.Reply) error {
			paths, err := glob(c.Dir, op.Pattern)
			r.Paths = slices.DeleteFunc(paths, func(path string) bool { return c.mayRead(path, false) != nil })
			return err
		},
	},
	row[abi.Expand]{
		needs:   needsRead,
		confine: func(f fence, op *abi.Expand) error { return f.expands(len(f.Read) > 0, op.Text) },
		run: func(c step, op *abi.Expand, r *abi.Reply) error {
			r.Path = c.expand(op.Text, c.environment(nil))
			return nil
		},
	},
	row[abi.Which]{
		needs: needsRead,
		run: func(c step, op *abi.Which, r *abi.Reply) error {
			r.Paths = c.which(op.Names)
			return nil
		},
		answered: func(op *abi.Which, r *abi.Reply) bool { return len(r.Paths) == len(op.Names) },
	},
	row[abi.IDs]{
		needs: needsRead,
		run: func(c step, op *abi.IDs, r *abi.Reply) error {
			r.Owner = c.ids(op)
			return nil
		},
		answered: func(_ *abi.IDs, r *abi.Reply) bool { return r.Owner != nil },
	},
	row[abi.System]{
		needs: needsRead,
		run: func(c step, op *abi.System, r *abi.Reply) (err error) {
			r.System, err = c.system(op)
			return err
		},
		answered: func(_ *abi.System, r *abi.Reply) bool { return r.System != nil },
	},
	row[abi.Space]{
		needs:    needsRead,
		names:    func(op *abi.Space) []*string { return []*string{&op.Path} },
		describe: func(op *abi.Space, i *Info) { i.uses(Described, op.Path, true) },
		run: func(c step, op *abi.Space, r *abi.Reply) (err error) {
			r.Space, err = spaceWithin(c.abs(op.Path), milliseconds(op.TimeoutMS))
			return err
		},
		answered: func(_ *abi.Space, r *abi.Reply) bool { return r.Space != nil },
	},
	row[abi.Connect]{
		needs: needsNetwork, waits: true,
		confine: func(f fence, op *abi.Connect) error { return f.dials(op.Host, op.Port) },
		run: func(c step, op *abi.Connect, r *abi.Reply) (err error) {
			if op.Port == 0 {
				r.Paths, err = c.lookUp(op.Host)
			} else {
				r.Data, err = c.connect(op)
			}
			return err
		},
	},
	row[abi.Ping]{run: func(step, *abi.Ping, *abi.Reply) error { return nil }},
}

var writingRows = []operation{
	row[abi.Write]{
		needs: needsWrite, effect: Writes,
		names: func(op *abi.Write) []*string {
			return slices.Concat(eachWord(&op.Validate), partNames(&op.Join), []*string{&op.Path, &op.From})
		},
		describe: func(op *abi.Write, i *Info) {
			i.uses(Written, cmp.Or(op.Path, "."), false)
			i.uses(Read, op.From, true)
			i.needsIf(len(op.Validate) > 0, abi.CapExecute)
			i.needsIf(op.From != "", abi.CapRead)
			i.usesParts(op.Join)
			i.Handle = op.Handle
		},
		confine:  fence.replaces,
		run:      func(c step, op *abi.Write, r *abi.Reply) error { return c.write(c.index, op, r) },
		answered: func(_ *abi.Write, r *abi.Reply) bool { return r.File != nil },
	},
	row[abi.Mkdir]{
		needs: needsWrite, effect: Writes,
		names:    func(op *abi.Mkdir) []*string { return []*string{&op.Path} },
		describe: func(op *abi.Mkdir, i *Info) { i.uses(Written, cmp.Or(op.Path, "."), false) },
		confine:  fence.makesParents,
		run: func(c step, op *abi.Mkdir, r *abi.Reply) (err error) {
			r.Paths, err = c.mkdir(op)
			c.Ledger.noteMade(r.Paths)
			return err
		},
	},
	row[abi.Temp]{
		needs: needsWrite, effect: Writes,
		names:   func(op *abi.Temp) []*string { return []*string{&op.Dir, &op.Prefix, &op.Suffix} },
		confine: fence.makesTemp,
		run: func(c step, op *abi.Temp, r *abi.Reply) (err error) {
			r.Path, err = c.temp(op)
			return err
		},
	},
	row[abi.Link]{
		needs: needsWrite, effect: Writes,
		names: func(op *abi.Link) []*string { return []*string{&op.Path, &op.Target} },
		describe: func(op *abi.Link, i *Info) {
			i.uses(Written, cmp.Or(op.Path, "."), false)
			if op.Hard { // The file can then be changed under its new name.
				i.uses(Written, op.Target, false)
			}
		},
		confine: fence.links,
		run:     func(c step, op *abi.Link, _ *abi.Reply) error { return c.link(op) },
	},
	row[abi.Change]{
		needs: needsWrite, effect: Writes,
		names:    func(op *abi.Change) []*string { return []*string{&op.Path} },
		describe: func(op *abi.Change, i *Info) { i.uses(Written, op.Path, op.Follow) },
		confine:  fence.changes,
		run:      func(c step, op *abi.Change, _ *abi.Reply) error { return change(c.abs(op.Path), op.Follow, op.Attrs) },
	},
	row[abi.ChangeTree]{
		needs: needsRead, effect: Writes,
		names: func(op *abi.ChangeTree) []*string { return []*string{&op.Path} },
		describe: func(op *abi.ChangeTree, i *Info) {
			i.uses(Read, cmp.Or(op.Path, "."), true)
			if op.Check {
				i.Effect = Looks
				return
			}
			i.needsIf(true, abi.CapWrite)
			i.uses(Written, cmp.Or(op.Path, "."), true)
		},
		confine: fence.changesTree,
		run: func(c step, op *abi.ChangeTree, r *abi.Reply) (err error) {
			r.Count, err = c.changeTree(op)
			return err
		},
	},
	row[abi.Rename]{
		needs: needsWrite, effect: Writes,
		names: func(op *abi.Rename) []*string { return []*string{&op.From, &op.To} },
		describe: func(op *abi.Rename, i *Info) {
			i.uses(Written, op.From, false)
			i.uses(Written, op.To, false)
		},
		confine: func(f fence, op *abi.Rename) error { return f.moves(op.From, op.To) },
		run:     func(c step, op *abi.Rename, _ *abi.Reply) error { return rename(c.abs(op.From), c.abs(op.To)) },
	},
	row[abi.Remove]{
		needs: needsWrite, effect: Writes,
		names:    func(op *abi.Remove) []*string { return []*string{&op.Path} },
		describe: func(op *abi.Remove, i *Info) { i.uses(Written, op.Path, false) },
		run:      func(c step, op *abi.Remove, _ *abi.Reply) error { return remove(c.abs(op.Path), op.Recursive) },
	},
}

// programRows are the operations whose effects the engine cannot know.
var programRows = []operation{
	row[abi.Exec]{
		needs: needsExecute, effect: MayChange, waits: true,
		names: func(op *abi.Exec) []*string { return append(eachWord(&op.Argv), &op.Dir) },
		describe: func(op *abi.Exec, i *Info) {
			if op.Terminal != nil {
				i.Place = ThroughEngine
			}
			for _, path := range op.Writes {
				i.uses(Written, path, false)
			}
			i.needsIf(len(op.Writes) > 0, abi.CapWrite)
			if op.Job != nil {
				i.uses(Written, op.Job.Remove, false)
				i.needsIf(op.Job.Remove != "", abi.CapWrite)
			}
		},
		confine:  fence.exec,
		run:      step.exec,
		answered: func(op *abi.Exec, r *abi.Reply) bool { return r.Exit != nil || op.Job != nil },
	},
	// The connection runs it, without the agent.
	row[abi.Raw]{needs: needsExecute, effect: MayChange},
	row[abi.HTTP]{
		needs: needsNetwork, place: ThroughEngine, effect: MayChange,
		names: func(op *abi.HTTP) []*string { return []*string{&op.From, &op.Beside} },
		describe: func(op *abi.HTTP, i *Info) {
			for _, path := range []string{op.From, op.CA, op.Cert, op.Key} {
				i.uses(Read, path, true)
			}
			i.needsIf(len(i.Paths) > 0 || op.Netrc, abi.CapRead)
			i.uses(Written, op.Beside, false)
			i.uses(Written, op.Socket, true)
			i.needsIf(op.Beside != "" || op.Socket != "", abi.CapWrite)
			i.Handle = op.Handle
		},
		confine: fence.request,
		run:     func(c step, op *abi.HTTP, r *abi.Reply) error { return c.http(c.index, op, r) },
		answered: func(op *abi.HTTP, r *abi.Reply) bool {
			return r.HTTP != nil && len(r.HTTP.Checksums) == len(op.Checksums)
		},
	},
}

// engineRows are the operations whose functions are in the package modcall.
var engineRows = []operation{
	row[abi.Rsync]{
		needs: []abi.Capability{abi.CapRsync, abi.CapController, abi.CapExecute}, place: ThroughEngine, effect: MayChange,
		describe: func(op *abi.Rsync, i *Info) {
			access := Written
			if op.Pull {
				access = Read
			}
			i.uses(access, op.Path, true)
		},
	},
	row[abi.Fetch]{
		needs: []abi.Capability{abi.CapController, abi.CapRead}, place: ThroughEngine, effect: Writes,
		describe: func(op *abi.Fetch, i *Info) {
			if op.Peek {
				i.Place, i.Effect = InEngine, Looks
				return
			}
			i.uses(Read, op.Path, true)
		},
	},
	row[abi.Members]{
		needs: needsRead, place: InEngine,
		describe: func(op *abi.Members, i *Info) {
			if op.Handle != 0 {
				i.Needs = needsController
			}
		},
	},
	row[abi.Source]{needs: needsController, place: InEngine},
	row[abi.Render]{needs: needsController, place: InEngine},
	row[abi.Sleep]{place: InEngine},
	row[abi.Reconnect]{place: ThroughEngine},
	row[abi.HandOver]{place: ThroughEngine},
}

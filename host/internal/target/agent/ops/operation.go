package ops

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/playwarden/playwarden/abi"
)

// Info is what the table says of one operation, given its fields.
type Info struct {
	// Name is the operation's key in the ABI. It is empty for one that modules do not have.
	Name  string
	Needs []abi.Capability
	Place Place
	// Effect is its effect on the target or the controller. A hand-over has that of the other module's operations.
	Effect Effect
	// Paths are those that it names on the target, as it spells them.
	Paths []Path
	// Handle is the handle whose content it sends to the target, or 0.
	Handle int
}

// Place says where an operation runs.
type Place int

// The places.
const (
	// OnTarget is an operation that shares a round trip with its neighbours there.
	OnTarget Place = iota
	// ThroughEngine is one that the engine leads, in as many exchanges with the target as it takes.
	ThroughEngine
	// InEngine is one that never reaches the target.
	InEngine
)

// Effect says whether an operation changes anything.
type Effect int

// The effects.
const (
	// Looks changes nothing, and so may be repeated.
	Looks Effect = iota
	// Writes changes files, and no others than its Paths and those that its reply names.
	Writes
	// MayChange does what the engine cannot know, as a program does.
	MayChange
)

// Path is a path that an operation uses.
type Path struct {
	Name   string
	Access Access
	// Follow says that a link at the path is followed.
	Follow bool
}

// Access is what an operation does with a path.
type Access int

// The kinds of access.
const (
	// Described is a path whose attributes are looked at.
	Described Access = iota
	Read
	Written
)

// uses adds a path, unless the operation has left that field empty.
func (i *Info) uses(access Access, name string, follow bool) {
	if name != "" {
		i.Paths = append(i.Paths, Path{name, access, follow})
	}
}

func (i *Info) needsIf(wanted bool, capability abi.Capability) {
	if wanted {
		i.Needs = append(slices.Clip(i.Needs), capability)
	}
}

// row is the table's entry for the operation whose fields are a T.
type row[T any] struct {
	needs  []abi.Capability
	place  Place
	effect Effect
	// names returns the fields that hold file names, which need not be UTF-8.
	names func(op *T) []*string
	// describe adds what depends on the fields: paths, and further capabilities.
	describe func(op *T, info *Info)
	// confine checks what a narrowed grant asks beyond the paths. It may adjust op, which is a copy.
	confine func(f fence, op *T) error
	// waits says that it may take long without using a path, and so must not hold up others.
	waits bool
	// run carries it out on the target. The engine has the function of an operation that lacks one.
	run func(c step, op *T, reply *abi.Reply) error
	// answered reports whether a reply without an error has the part that the operation promises.
	answered func(op *T, reply *abi.Reply) bool
}

// step is a batch at the operation with this index.
type step struct {
	*batchRun
	index int
}

// operation is a row of any type. Fields is a pointer to that type.
type operation interface {
	fieldsType() reflect.Type
	info(fields unsafe.Pointer) Info
	perform(c step, fields unsafe.Pointer, reply *abi.Reply) error
	isAnswered(fields unsafe.Pointer, reply *abi.Reply) bool
}

func byType(rows ...operation) map[reflect.Type]operation {
	table := map[reflect.Type]operation{}
	for _, r := range rows {
		table[r.fieldsType()] = r
	}
	return table
}

func (row[T]) fieldsType() reflect.Type { return reflect.TypeFor[*T]() }

func (r row[T]) info(fields unsafe.Pointer) Info {
	info := Info{Needs: r.needs, Place: r.place, Effect: r.effect}
	if r.describe != nil {
		r.describe((*T)(fields), &info)
	}
	return info
}

func (r row[T]) isAnswered(fields unsafe.Pointer, reply *abi.Reply) bool {
	return r.answered == nil || r.answered((*T)(fields), reply)
}

var errNoSuchOperation = failure(abi.CodeUnknown, "the target has no such operation")

// perform runs the operation if each of the batch's scopes covers it.
func (r row[T]) perform(c step, fields unsafe.Pointer, reply *abi.Reply) error {
	if r.run == nil {
		return errNoSuchOperation
	}
	op := new(*(*T)(fields)) // A local connection shares the original with the engine.
	if r.names != nil {
		toRawNames(r.names(op))
	}
	if r.effect != Looks {
		defer c.forgetAccounts()
	}
	if len(c.Scopes) == 0 {
		return r.run(c, op, reply)
	}
	if !r.waits {
		defer holdPaths(r.effect)()
	}
	for _, scope := range c.Scopes {
		f := fence{c.batchRun, scope}
		err := f.admit(r.info(unsafe.Pointer(op)).Paths)
		if err == nil && r.confine != nil {
			err = r.confine(f, op)
		}
		if err != nil {
			return err
		}
	}
	return r.run(c, op, reply)
}

// pointer is a field of abi.Op that is an operation.
type pointer struct {
	offset uintptr
	// name is the ABI's.
	name string
	// operation is nil for one that has no row.
	operation operation
}

// in reads the field. Each operation is looked up a dozen times on its way, and reflection would copy op to the heap.
func (p pointer) in(op *abi.Op) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(op), p.offset))
}

// pointers are found by reflection, so that no operation that the ABI gains can ride along unchecked.
var pointers = func() (all []pointer) {
	for field := range reflect.TypeFor[abi.Op]().Fields() {
		if field.Type.Kind() == reflect.Pointer {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			all = append(all, pointer{field.Offset, name, table[field.Type]})
		}
	}
	return all
}()

// Names lists the operations that op holds. A valid one holds exactly one.
func Names(op abi.Op) (names []string) {
	for _, p := range pointers {
		if p.in(&op) != nil {
			names = append(names, p.name)
		}
	}
	return names
}

// find returns an operation's row, or nil, with its name and its fields.
func find(op abi.Op) (found operation, name string, fields unsafe.Pointer) {
	for _, p := range pointers {
		if fields = p.in(&op); fields != nil {
			return p.operation, p.name, fields
		}
	}
	return nil, "", nil
}

// Inspect looks an operation up in the table.
func Inspect(op abi.Op) Info {
	found, name, fields := find(op)
	if found == nil {
		return Info{Place: InEngine}
	}
	info := found.info(fields)
	info.Name = name
	return info
}

// Answers reports whether a reply has the part that its operation promises, so that callers need not check.
func Answers(op abi.Op, reply abi.Reply) bool {
	if reply.Error != nil {
		return reply.Error.Code != abi.CodeRejected || reply.Exit != nil
	}
	found, _, fields := find(op)
	return found == nil || found.isAnswered(fields, &reply)
}

// runWithin runs the operation at an index of the batch, within the batch's scopes.
func (c *batchRun) runWithin(index int, op abi.Op, reply *abi.Reply) error {
	found, _, fields := find(op)
	if found == nil {
		return errNoSuchOperation
	}
	return found.perform(step{c, index}, fields, reply)
}

// InOrder works through a list, and returns a reply for each operation. It gives do the index of the first that has
// no reply yet, and do answers that one and perhaps more. After a failure without Try, the rest are skipped.
func InOrder(list []abi.Op, do func(first int) ([]abi.Reply, error)) ([]abi.Reply, error) {
	replies := make([]abi.Reply, 0, len(list))
	failed := false
	for len(replies) < len(list) && !failed {
		part, err := do(len(replies))
		if err != nil {
			return nil, err
		}
		for _, reply := range part {
			failed = failed || reply.Error != nil && !list[len(replies)].Try
			replies = append(replies, reply)
		}
	}
	for len(replies) < len(list) {
		replies = append(replies, abi.Reply{Error: failure(abi.CodeSkipped, "not run, because an earlier operation failed")})
	}
	return replies, nil
}

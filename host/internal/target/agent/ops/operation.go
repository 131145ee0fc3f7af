package ops

import (
	"reflect"
	"slices"
	"strings"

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
	info(fields any) Info
	perform(c step, fields any, reply *abi.Reply) error
	isAnswered(fields any, reply *abi.Reply) bool
}

func byType(rows ...operation) map[reflect.Type]operation {
	table := map[reflect.Type]operation{}
	for _, r := range rows {
		table[r.fieldsType()] = r
	}
	return table
}

func (row[T]) fieldsType() reflect.Type { return reflect.TypeFor[*T]() }

func (r row[T]) info(fields any) Info {
	info := Info{Needs: r.needs, Place: r.place, Effect: r.effect}
	if r.describe != nil {
		r.describe(fields.(*T), &info)
	}
	return info
}

func (r row[T]) isAnswered(fields any, reply *abi.Reply) bool {
	return r.answered == nil || r.answered(fields.(*T), reply)
}

var errNoSuchOperation = failure(abi.CodeUnknown, "the target has no such operation")

// perform runs the operation if each of the batch's scopes covers it.
func (r row[T]) perform(c step, fields any, reply *abi.Reply) error {
	if r.run == nil {
		return errNoSuchOperation
	}
	op := new(*fields.(*T)) // A local connection shares the original with the engine.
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
		err := f.admit(r.info(op).Paths)
		if err == nil && r.confine != nil {
			err = r.confine(f, op)
		}
		if err != nil {
			return err
		}
	}
	return r.run(c, op, reply)
}

// pointers holds the index and the ABI's name of each field of abi.Op that is an operation. Reflection finds them, so
// that none that the ABI gains can ride along unchecked.
var pointers = func() (fields []reflect.StructField) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[abi.Op]()) {
		if field.Type.Kind() == reflect.Pointer {
			field.Name, _, _ = strings.Cut(field.Tag.Get("json"), ",")
			fields = append(fields, field)
		}
	}
	return fields
}()

// Names lists the operations that op holds. A valid one holds exactly one.
func Names(op abi.Op) (names []string) {
	all := reflect.ValueOf(&op).Elem()
	for _, field := range pointers {
		if !all.Field(field.Index[0]).IsNil() {
			names = append(names, field.Name)
		}
	}
	return names
}

// find returns an operation's row, or nil, with its name and its fields.
func find(op abi.Op) (found operation, name string, fields any) {
	all := reflect.ValueOf(&op).Elem()
	for _, field := range pointers {
		if set := all.Field(field.Index[0]); !set.IsNil() {
			return table[field.Type], field.Name, set.Interface()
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

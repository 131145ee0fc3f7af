package builtin_test

import (
	"go/ast"
	"go/constant"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/fqcn"
	"github.com/playwarden/playwarden/host/internal/wasm/builtin"
)

// unread holds the options, or whole modules, that rightly reach no field that is read, with the reason.
var unread = map[string]string{
	"package": passedOn, "service": passedOn, "deb822_repository": writtenOut, "yum_repository": writtenOut,

	"fetch.dest": byEngine, "synchronize.rsync_opts": byEngine,

	"apt.auto_install_module_deps": forPython, "apt_repository.install_python_apt": forPython, "dnf5.auto_install_module_deps": forPython,

	"user.authorization": notLinux, "user.hidden": notLinux, "user.login_class": notLinux, "user.profile": notLinux, "user.role": notLinux,

	"apt.force_apt_get": alwaysSo, "iptables.numeric": alwaysSo,
	"synchronize.ssh_connection_multiplexing": alwaysSo, "synchronize.use_ssh_args": alwaysSo,

	"file.unsafe_writes": noOutcome, "unarchive.unsafe_writes": noOutcome, "unarchive.io_buffer_size": noOutcome,
}

const (
	passedOn   = "all options go to another module"
	writtenOut = "all options are written to a file by their names"
	byEngine   = "the engine reads it"
	forPython  = "it installs a library that only Ansible's module needs"
	notLinux   = "it means nothing on Linux"
	alwaysSo   = "the module always does what it asks for"
	noOutcome  = "it changes no outcome in Ansible either"
)

// TestModulesReadTheirOptions fails for an option that a module would accept and then ignore.
func TestModulesReadTheirOptions(t *testing.T) {
	code := loadModuleCode(t)
	excuses := maps.Clone(unread)
	for _, entry := range builtin.Index() {
		for _, p := range modulesIn(t, entry.File) {
			run, found := code.registered[p.Name]
			if !found {
				t.Errorf("no code registers %s", p.Name)
				continue
			}
			for _, option := range unreadOptions(p.Options, run.args, code.reachedFrom(run.uses)) {
				if key := fqcn.Last(p.Name) + "." + option; excuses[key] != "" {
					delete(excuses, key)
				} else if unread[fqcn.Last(p.Name)] != "" {
					delete(excuses, fqcn.Last(p.Name))
				} else {
					t.Errorf("%s accepts %s and never reads it\nhint: make it work, or mark it as unsupported in the manifest", p.Name, option)
				}
			}
		}
	}
	for key := range excuses {
		t.Errorf("%s needs no entry in unread", key)
	}
}

func unreadOptions(options []abi.Option, args types.Type, reached map[types.Object]bool) (names []string) {
	for _, option := range options {
		switch field := fieldFor(args, option.Name); {
		case option.Unsupported != "":
		case field == nil || !reached[field]:
			names = append(names, option.Name)
		default:
			for _, name := range unreadOptions(option.Options, field.Type(), reached) {
				names = append(names, option.Name+"."+name)
			}
		}
	}
	return names
}

// fieldFor finds the field that encoding/json fills from a key, in a struct or in the items of a list.
func fieldFor(of types.Type, key string) (embedded *types.Var) {
	switch of := of.Underlying().(type) {
	case interface{ Elem() types.Type }:
		return fieldFor(of.Elem(), key)
	case *types.Struct:
		for i := range of.NumFields() {
			field := of.Field(i)
			if name, _, _ := strings.Cut(reflect.StructTag(of.Tag(i)).Get("json"), ","); name == key && field.Exported() {
				return field
			}
			if field.Embedded() && embedded == nil {
				embedded = fieldFor(field.Type(), key)
			}
		}
	}
	return embedded
}

// moduleCode tells what each declaration under plugins/modules refers to.
type moduleCode struct {
	uses       map[types.Object][]types.Object
	methods    map[string][]types.Object
	registered map[string]registration
}

type registration struct {
	args types.Type
	uses []types.Object
}

func loadModuleCode(t *testing.T) *moduleCode {
	config := &packages.Config{Dir: "../../../../plugins/modules", Mode: packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo | packages.NeedImports}
	all, err := packages.Load(config, "./...")
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatalf("the modules cannot be loaded: %v", err)
	}
	code := &moduleCode{map[types.Object][]types.Object{}, map[string][]types.Object{}, map[string]registration{}}
	for _, p := range all {
		for _, file := range p.Syntax {
			for node := range ast.Preorder(file) {
				code.note(p.TypesInfo, node)
			}
		}
	}
	return code
}

func (c *moduleCode) note(info *types.Info, node ast.Node) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if c.uses[info.Defs[node.Name]] = usedIn(info, node); node.Recv != nil {
			c.methods[node.Name.Name] = append(c.methods[node.Name.Name], info.Defs[node.Name])
		}
	case *ast.ValueSpec:
		for _, name := range node.Names {
			c.uses[info.Defs[name]] = usedIn(info, node)
		}
	case *ast.CallExpr:
		if types.ExprString(node.Fun) == "module.Register" {
			args := info.TypeOf(node.Args[1]).(*types.Signature).Params().At(1).Type()
			c.registered[constant.StringVal(info.Types[node.Args[0]].Value)] = registration{args, usedIn(info, node.Args[1])}
		}
	}
}

func usedIn(info *types.Info, root ast.Node) (used []types.Object) {
	for node := range ast.Preorder(root) {
		if name, ok := node.(*ast.Ident); ok && info.Uses[name] != nil {
			used = append(used, info.Uses[name])
		}
	}
	return used
}

// reachedFrom follows references. An interface's method leads to every method of that name.
func (c *moduleCode) reachedFrom(start []types.Object) map[types.Object]bool {
	reached := map[types.Object]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		object := queue[0]
		if reached[object] {
			continue
		}
		reached[object] = true
		queue = append(queue, c.uses[object]...)
		if f, ok := object.(*types.Func); ok && f.Signature().Recv() != nil && types.IsInterface(f.Signature().Recv().Type()) {
			queue = append(queue, c.methods[f.Name()]...)
		}
	}
	return reached
}

// Package kinds is the table of the kinds of plugin. Whatever treats all kinds alike reads it: where plugins are looked
// for, what they may ask for, how their manifests are checked and described, and what the commands offer.
//
// A new kind takes a row here, the code that calls its plugins, and its part of the SDKs, with its templates for
// `plugin new` and its cases for `plugin test`.
package kinds

import (
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/format/config"
)

// Kind is what holds for every plugin of one kind.
type Kind struct {
	Name   abi.Kind
	Plural string

	// Folder holds the files beside a playbook or in a role, and CollectionFolder in a collection's folder "plugins".
	Folder, CollectionFolder string
	// SearchPath is the setting that lists more folders.
	SearchPath config.Setting[[]string]
	// Programs says that a plugin may be a plain program: a WASI command, or for Ansible a script in any language.
	Programs bool
	// Tasks says that a task calls the plugin by its name.
	Tasks bool
	// Reserved lists the names that belong to the playbook language. No plugin answers to them.
	Reserved []string

	// Capabilities are those that a manifest may ask for, and Imports the engine's functions that a plugin may call
	// besides read and output.
	Capabilities []abi.Capability
	Imports      []string
	// OnController says that read and network act on the controller, and so count only for what their grants name.
	OnController bool
	// RunWide says that a plugin acts on more than the tasks that name it. One that comes inside a role or a collection
	// must therefore be in the lock file.
	RunWide bool
	// Optional says that a run can do without it: a damaged file gets only a warning, and a plugin runs with whatever
	// part of its grants it has.
	Optional bool

	// InTemplates says that Jinja's syntax calls the plugin by its name.
	InTemplates bool

	// OptionsAre says what users know the options as.
	OptionsAre string
	// OptionsAreVariables says that each option is a variable whose name starts with the plugin's. Others may come from
	// the environment, and with ConfigPrefix from ansible.cfg, where the section PREFIX + NAME is the plugin's own.
	OptionsAreVariables bool
	ConfigPrefix        string

	// Section returns the part of a manifest that only this kind has, and Attributes what it says, for people.
	Section    func(*abi.Plugin) any
	Attributes func(*abi.Plugin) []Attribute
	// Problems, if set, lists what is wrong in that part.
	Problems func(*abi.Plugin) []string
}

// Attribute is one line of a plugin's description. One without values is left out.
type Attribute struct {
	Label  string
	Values []string
	// Input says that the line tells of data that the plugin is given, which users see before they trust it.
	Input bool
}

// All lists the kinds.
var All = []*Kind{
	{
		Name: abi.KindModule, Plural: "modules",
		Folder: "library", CollectionFolder: "modules", SearchPath: config.ModulePath,
		Programs: true, Tasks: true, Reserved: statements,
		Capabilities: []abi.Capability{abi.CapRead, abi.CapWrite, abi.CapExecute, abi.CapNetwork, abi.CapController, abi.CapRsync},
		Imports:      []string{abi.ImportCall},
		OptionsAre:   "parameters",
		Section:      func(p *abi.Plugin) any { return p.Module }, Attributes: moduleAttributes,
	},
	{
		Name: abi.KindStrategy, Plural: "strategies",
		Folder: "strategy_plugins", CollectionFolder: "strategy", SearchPath: config.StrategyPluginPath,
		Imports: []string{abi.ImportStepOrder}, RunWide: true,
		OptionsAre: "play variables", OptionsAreVariables: true,
		Section: func(p *abi.Plugin) any { return p.Strategy }, Attributes: strategyAttributes, Problems: strategyProblems,
	},
	{
		Name: abi.KindCallback, Plural: "callbacks",
		Folder: "callback_plugins", CollectionFolder: "callback", SearchPath: config.CallbackPluginPath,
		Capabilities: []abi.Capability{abi.CapController, abi.CapArtifacts, abi.CapNetwork}, OnController: true,
		Imports: []string{abi.ImportCall, abi.ImportPrint}, RunWide: true, Optional: true,
		OptionsAre: "settings", ConfigPrefix: "callback_",
		Section: func(p *abi.Plugin) any { return p.Callback }, Attributes: callbackAttributes, Problems: callbackProblems,
	},
	{
		Name: abi.KindFilter, Plural: "filters",
		Folder: "filter_plugins", CollectionFolder: "filter", SearchPath: config.FilterPluginPath, InTemplates: true,
		OptionsAre: "arguments", Section: noSection, Attributes: pureAttributes, Problems: pureProblems,
	},
	{
		Name: abi.KindTest, Plural: "tests",
		Folder: "test_plugins", CollectionFolder: "test", SearchPath: config.TestPluginPath, InTemplates: true,
		OptionsAre: "arguments", Section: noSection, Attributes: pureAttributes, Problems: pureProblems,
	},
	{
		Name: abi.KindLookup, Plural: "lookups",
		Folder: "lookup_plugins", CollectionFolder: "lookup", SearchPath: config.LookupPluginPath,
		Capabilities: []abi.Capability{abi.CapRead, abi.CapNetwork, abi.CapController},
		Imports:      []string{abi.ImportCall}, OnController: true,
		OptionsAre: "options", Section: noSection, Attributes: noAttributes, Problems: lookupProblems,
	},
	{
		Name: abi.KindInventory, Plural: "inventory plugins",
		Folder: "inventory_plugins", CollectionFolder: "inventory", SearchPath: config.InventoryPluginPath,
		Capabilities: []abi.Capability{abi.CapRead, abi.CapNetwork, abi.CapController, abi.CapConnection},
		Imports:      []string{abi.ImportCall}, OnController: true,
		OptionsAre: "options", Section: noSection, Attributes: noAttributes, Problems: inventoryProblems,
	},
}

// statements are the actions that the engine carries out itself. Playbooks guard themselves with them, so a plugin
// that stood in for one could pass a false assertion, or read every variable that is set.
var statements = []string{
	"add_host", "assert", "debug", "fail", "gather_facts", "group_by", "import_playbook", "import_role", "import_tasks",
	"include", "include_role", "include_tasks", "include_vars", "meta", "pause", "set_fact", "set_stats", "validate_argument_spec",
}

// Of returns a kind's row, or nil if this version does not know the kind.
func Of(name abi.Kind) *Kind {
	for _, k := range All {
		if k.Name == name {
			return k
		}
	}
	return nil
}

// Names returns the kinds' names.
func Names() []string {
	names := make([]string, len(All))
	for i, k := range All {
		names[i] = string(k.Name)
	}
	return names
}

// Plurals returns the kinds as a phrase: "modules, strategies, callbacks, ...".
func Plurals() string {
	words := make([]string, len(All))
	for i, k := range All {
		words[i] = k.Plural
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

// Capabilities returns each capability that some kind may ask for.
func Capabilities() []abi.Capability {
	var all []abi.Capability
	for _, k := range All {
		for _, capability := range k.Capabilities {
			if !slices.Contains(all, capability) {
				all = append(all, capability)
			}
		}
	}
	return all
}

// Reserves reports whether a name belongs to the playbook language.
func (k *Kind) Reserves(name string) bool { return slices.Contains(k.Reserved, name) }

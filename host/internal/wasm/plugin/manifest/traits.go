package manifest

import (
	"slices"

	"github.com/playwarden/playwarden/abi"
)

// traits checks what a module says about itself against its options and capabilities.
func (c *checker) traits(options map[string]bool) {
	module, capabilities := &c.plugin.Module, c.plugin.Capabilities
	if module.OnlyLooks && slices.Contains(capabilities, abi.CapWrite) {
		c.add("a module that only looks cannot have the capability %s", abi.CapWrite)
	}
	if module.RunsCommand && !slices.Contains(capabilities, abi.CapExecute) {
		c.add("runs_command needs the capability %s", abi.CapExecute)
	}
	if module.GathersFacts && !module.OnlyLooks {
		c.add("gathers_facts needs only_looks")
	}
	if !slices.Contains([]abi.Managed{"", abi.ManagesPackage, abi.ManagesService, abi.ManagesUser, abi.ManagesGroup}, module.Manages) {
		c.add("manages must be package, service, user or group, and is %q", module.Manages)
	}
	if shell := module.Shell; shell != nil {
		c.exist(options, "shell", shell.Option)
		if shell.If != "" {
			c.exist(options, "shell", shell.If)
		}
	}
	c.edits(options)
	if varies := module.Varies; varies != nil && varies.If != "" {
		c.exist(options, "varies", varies.If)
	}
	if module.JobDir != "" {
		c.exist(options, "job_dir", module.JobDir)
	}
	if module.ReplacedBy != nil {
		c.exist(options, "replaced_by", module.ReplacedBy.Option)
		if !slices.Contains(capabilities, abi.CapExecute) {
			c.add("replaced_by needs the capability %s", abi.CapExecute)
		}
	}
}

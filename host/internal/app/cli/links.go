package cli

import "github.com/spf13/cobra"

// lackingLinks are Ansible's commands that are not here. A link with such a name says so, and fails.
var lackingLinks = []string{"ansible-community", "ansible-connection", "ansible-console", "ansible-test"}

func init() {
	for _, name := range lackingLinks {
		commands = append(commands, func(*app) *cobra.Command { return lackingCommand(name, name) })
		linkNames[name] = name
	}
}

package secrets

import (
	"slices"
	"strings"
)

// Variables names the variables that hold what a login or become needs.
var Variables = []string{
	"ansible_password", "ansible_ssh_pass", "ansible_ssh_password", "ansible_paramiko_pass", "ansible_paramiko_password",
	"ansible_become_password", "ansible_become_pass", "ansible_sudo_pass", "ansible_su_pass",
	"ansible_private_key", "ansible_ssh_private_key", "ansible_private_key_passphrase", "ansible_ssh_private_key_passphrase",
	// These are of connections and become methods that are not built in, whose hosts may be in the same inventory.
	"ansible_winrm_pass", "ansible_winrm_password", "ansible_httpapi_pass", "ansible_httpapi_password",
	"ansible_runas_pass",
}

// DeclareVariable adds a connection's or become method's own name to Variables, while the program is initialised.
func DeclareVariable(name string) {
	if !slices.Contains(Variables, name) {
		Variables = append(Variables, name)
	}
}

// IsVariable reports whether a name is among Variables.
func IsVariable(name string) bool {
	return strings.HasPrefix(name, "ansible_") && slices.Contains(Variables, name)
}

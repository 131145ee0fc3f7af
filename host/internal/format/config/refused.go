package config

// These settings would change what a run does, so anything but their default is an error.
func init() {
	refuse("PLUGIN_FILTERS_CFG", "path", "plugin_filters_cfg", "", "remove it: modules cannot be blocked by a list")
	refuse("SSH_AGENT", "string", "ANSIBLE_SSH_AGENT connection.ssh_agent", "none", "start an agent yourself, and set SSH_AUTH_SOCK")
	refuse("COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH", "string",
		"ANSIBLE_COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH collections_on_ansible_version_mismatch", "warning",
		"use warning or ignore: a collection's requires_ansible is not checked").harmless = "ignore"
	refuse("ssh.password_mechanism", "string", "ANSIBLE_SSH_PASSWORD_MECHANISM ssh_connection.password_mechanism", "ssh_askpass",
		"to log in without a password, give none").harmless = "sshpass"
}

func refuse(name, kind, sources, fallback, hint string) *Definition {
	d := define(name, kind, sources, fallback)
	d.Support, d.hint = Refused, hint
	return d
}

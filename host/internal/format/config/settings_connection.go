package config

// Connections.
var (
	AskPass                = boolean("DEFAULT_ASK_PASS", "ANSIBLE_ASK_PASS ask_pass", false)
	ConnectionPasswordFile = path("CONNECTION_PASSWORD_FILE", "ANSIBLE_CONNECTION_PASSWORD_FILE connection_password_file", "")
	Executable             = text("DEFAULT_EXECUTABLE", "ANSIBLE_EXECUTABLE executable", "/bin/sh")
	HostKeyChecking        = boolean("HOST_KEY_CHECKING",
		"ANSIBLE_HOST_KEY_CHECKING ANSIBLE_SSH_HOST_KEY_CHECKING host_key_checking ssh_connection.host_key_checking", true)
	PrivateKeyFile = path("DEFAULT_PRIVATE_KEY_FILE", "ANSIBLE_PRIVATE_KEY_FILE private_key_file", "")
	RemotePort     = Setting[int]{define("DEFAULT_REMOTE_PORT", "integer", "ANSIBLE_REMOTE_PORT remote_port", "")}
	RemoteTmp      = text("sh.remote_tmp", "ANSIBLE_REMOTE_TEMP ANSIBLE_REMOTE_TMP remote_tmp", "~/.ansible/tmp")
	RemoteUser     = text("DEFAULT_REMOTE_USER", "ANSIBLE_REMOTE_USER remote_user", "")
	SystemTmpdirs  = list("sh.system_tmpdirs", "ANSIBLE_SYSTEM_TMPDIRS system_tmpdirs", "/var/tmp,/tmp")
	Timeout        = integer("DEFAULT_TIMEOUT", "ANSIBLE_TIMEOUT ANSIBLE_SSH_TIMEOUT timeout ssh_connection.timeout", 10)
	Transport      = text("DEFAULT_TRANSPORT", "ANSIBLE_TRANSPORT transport", "ssh")

	SSHArgs                 = text("ssh.ssh_args", "ANSIBLE_SSH_ARGS ssh_connection.ssh_args", "-C -o ControlMaster=auto -o ControlPersist=60s")
	SSHClient               = choice("PLAYWARDEN_SSH_CLIENT", "PLAYWARDEN_SSH_CLIENT playwarden.ssh_client", "auto", "builtin", "openssh")
	SSHCommonArgs           = text("ssh.ssh_common_args", "ANSIBLE_SSH_COMMON_ARGS ssh_connection.ssh_common_args", "")
	SSHExecutable           = text("ssh.ssh_executable", "ANSIBLE_SSH_EXECUTABLE ssh_connection.ssh_executable", "ssh")
	SSHExtraArgs            = text("ssh.ssh_extra_args", "ANSIBLE_SSH_EXTRA_ARGS ssh_connection.ssh_extra_args", "")
	SSHPKCS11Provider       = text("ssh.pkcs11_provider", "ANSIBLE_PKCS11_PROVIDER ssh_connection.pkcs11_provider", "")
	SSHPrivateKey           = secret("ssh.private_key", "ANSIBLE_PRIVATE_KEY")
	SSHPrivateKeyPassphrase = secret("ssh.private_key_passphrase", "ANSIBLE_PRIVATE_KEY_PASSPHRASE")
	SSHRetries              = integer("ssh.reconnection_retries", "ANSIBLE_SSH_RETRIES connection.retries ssh_connection.retries", 0)
	SSHUseTTY               = boolean("ssh.use_tty", "ANSIBLE_SSH_USETTY ssh_connection.usetty", true)
)

// Privilege escalation. Sudo* and Su* fall back on the general variables and keys by themselves.
var (
	Become              = boolean("DEFAULT_BECOME", "ANSIBLE_BECOME privilege_escalation.become", false)
	BecomeAllowSameUser = boolean("BECOME_ALLOW_SAME_USER", "ANSIBLE_BECOME_ALLOW_SAME_USER privilege_escalation.become_allow_same_user", false)
	BecomeAskPass       = boolean("DEFAULT_BECOME_ASK_PASS", "ANSIBLE_BECOME_ASK_PASS privilege_escalation.become_ask_pass", false)
	BecomeExe           = text("DEFAULT_BECOME_EXE", becomeExe, "")
	BecomeFlags         = text("DEFAULT_BECOME_FLAGS", becomeFlags, "")
	BecomeMethod        = text("DEFAULT_BECOME_METHOD", "ANSIBLE_BECOME_METHOD privilege_escalation.become_method", "sudo")
	BecomePasswordFile  = path("BECOME_PASSWORD_FILE", "ANSIBLE_BECOME_PASSWORD_FILE become_password_file", "")
	BecomeUser          = text("DEFAULT_BECOME_USER", becomeUser, "root")

	SudoChdir    = text("sudo.sudo_chdir", "ANSIBLE_SUDO_CHDIR sudo_become_plugin.chdir", "")
	SudoExe      = text("sudo.become_exe", becomeExe+" ANSIBLE_SUDO_EXE sudo_become_plugin.executable", "sudo")
	SudoFlags    = text("sudo.become_flags", becomeFlags+" ANSIBLE_SUDO_FLAGS sudo_become_plugin.flags", "-H -S -n")
	SudoPassword = secret("sudo.become_pass", "ANSIBLE_BECOME_PASS ANSIBLE_SUDO_PASS sudo_become_plugin.password")
	SudoUser     = text("sudo.become_user", becomeUser+" ANSIBLE_SUDO_USER sudo_become_plugin.user", "root")

	SuExe      = text("su.become_exe", becomeExe+" ANSIBLE_SU_EXE su_become_plugin.executable", "su")
	SuFlags    = text("su.become_flags", becomeFlags+" ANSIBLE_SU_FLAGS su_become_plugin.flags", "")
	SuPassword = secret("su.become_pass", "ANSIBLE_BECOME_PASS ANSIBLE_SU_PASS su_become_plugin.password")
	SuPrompts  = list("su.prompt_l10n", "ANSIBLE_SU_PROMPT_L10N su_become_plugin.localized_prompts", "")
	SuUser     = text("su.become_user", becomeUser+" ANSIBLE_SU_USER su_become_plugin.user", "root")
)

const (
	becomeExe   = "ANSIBLE_BECOME_EXE privilege_escalation.become_exe"
	becomeFlags = "ANSIBLE_BECOME_FLAGS privilege_escalation.become_flags"
	becomeUser  = "ANSIBLE_BECOME_USER privilege_escalation.become_user"
)

package config

// Playwarden's own settings for Python content.
var (
	AnsibleCore  = path("PLAYWARDEN_ANSIBLE_CORE", "PLAYWARDEN_ANSIBLE_CORE playwarden.ansible_core", "")
	NoPython     = boolean("PLAYWARDEN_NO_PYTHON", "PLAYWARDEN_NO_PYTHON playwarden.no_python", false)
	PreferPython = list("PLAYWARDEN_PREFER_PYTHON", "PLAYWARDEN_PREFER_PYTHON playwarden.prefer_python", "")
)

// Where Python modules are found, and what they are told.
var (
	ActionPluginPath       = pluginPath("DEFAULT_ACTION_PLUGIN_PATH", "ANSIBLE_ACTION_PLUGINS action_plugins", "action")
	CollectionsScanSysPath = boolean("COLLECTIONS_SCAN_SYS_PATH", "ANSIBLE_COLLECTIONS_SCAN_SYS_PATH collections_scan_sys_path", true)
	InterpreterPython      = text("INTERPRETER_PYTHON", "ANSIBLE_PYTHON_INTERPRETER interpreter_python", "auto")
	ModuleIgnoreExts       = list("MODULE_IGNORE_EXTS", "ANSIBLE_MODULE_IGNORE_EXTS module_ignore_exts",
		".pyc,.pyo,.swp,.bak,~,.rpm,.md,.txt,.rst,.yaml,.yml,.ini")
	ModuleUtilsPath  = pluginPath("DEFAULT_MODULE_UTILS_PATH", "ANSIBLE_MODULE_UTILS module_utils", "module_utils")
	NoTargetSyslog   = boolean("DEFAULT_NO_TARGET_SYSLOG", "ANSIBLE_NO_TARGET_SYSLOG no_target_syslog", false)
	SELinuxSpecialFS = list("DEFAULT_SELINUX_SPECIAL_FS", "ANSIBLE_SELINUX_SPECIAL_FS selinux.special_context_filesystems",
		"fuse,nfs,vboxsf,ramfs,9p,vfat")
	SyslogFacility = text("DEFAULT_SYSLOG_FACILITY", "ANSIBLE_SYSLOG_FACILITY syslog_facility", "LOG_USER")
	TargetLogInfo  = text("TARGET_LOG_INFO", "ANSIBLE_TARGET_LOG_INFO target_log_info", "")
)

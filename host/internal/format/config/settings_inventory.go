package config

// Inventory.
var (
	HostList            = Setting[[]string]{define("DEFAULT_HOST_LIST", "pathlist", "ANSIBLE_INVENTORY inventory", "/etc/ansible/hosts")}
	HostPatternMismatch = choice("HOST_PATTERN_MISMATCH", "ANSIBLE_HOST_PATTERN_MISMATCH inventory.host_pattern_mismatch", "warning", "error", "ignore")
	LocalhostWarning    = boolean("LOCALHOST_WARNING", "ANSIBLE_LOCALHOST_WARNING localhost_warning", true)

	InventoryAnyUnparsedIsFailed = boolean("INVENTORY_ANY_UNPARSED_IS_FAILED", "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED inventory.any_unparsed_is_failed", false)
	InventoryEnabled             = list("INVENTORY_ENABLED", "ANSIBLE_INVENTORY_ENABLED inventory.enable_plugins", "host_list,script,auto,yaml,ini,toml")
	InventoryExport              = boolean("INVENTORY_EXPORT", "ANSIBLE_INVENTORY_EXPORT inventory.export", false)
	InventoryIgnoreExts          = list("INVENTORY_IGNORE_EXTS", "ANSIBLE_INVENTORY_IGNORE inventory_ignore_extensions inventory.ignore_extensions",
		".pyc,.pyo,.swp,.bak,~,.rpm,.md,.txt,.rst,.orig,.cfg,.retry")
	InventoryIgnorePatterns   = list("INVENTORY_IGNORE_PATTERNS", "ANSIBLE_INVENTORY_IGNORE_REGEX inventory_ignore_patterns inventory.ignore_patterns", "")
	InventoryScriptStderr     = boolean("script.always_show_stderr", "ANSIBLE_INVENTORY_PLUGIN_SCRIPT_STDERR inventory_plugin_script.always_show_stderr", true)
	InventoryUnparsedIsFailed = boolean("INVENTORY_UNPARSED_IS_FAILED", "ANSIBLE_INVENTORY_UNPARSED_FAILED inventory.unparsed_is_failed", false)
	InventoryUnparsedWarning  = boolean("INVENTORY_UNPARSED_WARNING", "ANSIBLE_INVENTORY_UNPARSED_WARNING inventory.inventory_unparsed_warning", true)
	InventoryUseExtraVars     = boolean("constructed.use_extra_vars", "ANSIBLE_INVENTORY_USE_EXTRA_VARS inventory_plugins.use_extra_vars", false)
	InventoryYAMLExtensions   = list("yaml.yaml_extensions",
		"ANSIBLE_YAML_FILENAME_EXT ANSIBLE_INVENTORY_PLUGIN_EXTS yaml_valid_extensions inventory_plugin_yaml.yaml_valid_extensions", ".yaml,.yml,.json")

	TransformInvalidGroupChars = choice("TRANSFORM_INVALID_GROUP_CHARS", "ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS force_valid_group_names",
		"never", "always", "ignore", "silently")
	VariablePluginsEnabled = list("VARIABLE_PLUGINS_ENABLED", "ANSIBLE_VARS_ENABLED vars_plugins_enabled", "host_group_vars")
	VariablePrecedence     = list("VARIABLE_PRECEDENCE", "ANSIBLE_PRECEDENCE precedence",
		"all_inventory,groups_inventory,all_plugins_inventory,all_plugins_play,groups_plugins_inventory,groups_plugins_play")
)

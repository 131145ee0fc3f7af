package config

// Python plugins on the controller.
var (
	AllowPythonPlugins  = boolean("PLAYWARDEN_ALLOW_PYTHON_PLUGINS", "PLAYWARDEN_ALLOW_PYTHON_PLUGINS playwarden.allow_python_plugins", false)
	PythonPluginTimeout = integer("PLAYWARDEN_PYTHON_PLUGIN_TIMEOUT", "PLAYWARDEN_PYTHON_PLUGIN_TIMEOUT playwarden.python_plugin_timeout", 60)

	RunVarsPlugins = text("RUN_VARS_PLUGINS", "ANSIBLE_RUN_VARS_PLUGINS run_vars_plugins", "demand")
	VarsStage      = text("host_group_vars.stage", "ANSIBLE_VARS_PLUGIN_STAGE vars_host_group_vars.stage", "")

	CachePluginPath     = pluginPath("DEFAULT_CACHE_PLUGIN_PATH", "ANSIBLE_CACHE_PLUGINS cache_plugins", "cache")
	FilterPluginPath    = pluginPath("DEFAULT_FILTER_PLUGIN_PATH", "ANSIBLE_FILTER_PLUGINS filter_plugins", "filter")
	InventoryPluginPath = pluginPath("DEFAULT_INVENTORY_PLUGIN_PATH", "ANSIBLE_INVENTORY_PLUGINS inventory_plugins", "inventory")
	LookupPluginPath    = pluginPath("DEFAULT_LOOKUP_PLUGIN_PATH", "ANSIBLE_LOOKUP_PLUGINS lookup_plugins", "lookup")
	TestPluginPath      = pluginPath("DEFAULT_TEST_PLUGIN_PATH", "ANSIBLE_TEST_PLUGINS test_plugins", "test")
)

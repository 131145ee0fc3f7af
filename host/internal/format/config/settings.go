package config

// Playwarden's own settings.
var (
	AllowEmpty     = boolean("PLAYWARDEN_ALLOW_EMPTY", "PLAYWARDEN_ALLOW_EMPTY playwarden.allow_empty", false)
	AnsibleVersion = text("PLAYWARDEN_ANSIBLE_VERSION", "PLAYWARDEN_ANSIBLE_VERSION playwarden.ansible_version", "2.20.3")
	MaskVault      = boolean("PLAYWARDEN_MASK_VAULT", "PLAYWARDEN_MASK_VAULT playwarden.mask_vault", false)
	LockFile       = path("PLAYWARDEN_LOCK_FILE", "PLAYWARDEN_LOCK_FILE playwarden.lock_file", "")
	LockedPlugins  = boolean("PLAYWARDEN_LOCKED_PLUGINS", "PLAYWARDEN_LOCKED_PLUGINS playwarden.locked_plugins", false)
	PluginMemory   = integer("PLAYWARDEN_PLUGIN_MEMORY", "PLAYWARDEN_PLUGIN_MEMORY playwarden.plugin_memory", 0)
)

// How plays run.
var (
	AnyErrorsFatal           = boolean("ANY_ERRORS_FATAL", "ANSIBLE_ANY_ERRORS_FATAL any_errors_fatal", false)
	AsyncDir                 = text("sh.async_dir", "ANSIBLE_ASYNC_DIR async_dir", "~/.ansible_async")
	EnableTaskDebugger       = boolean("ENABLE_TASK_DEBUGGER", "ANSIBLE_ENABLE_TASK_DEBUGGER enable_task_debugger", false)
	ErrorOnMissingHandler    = boolean("ERROR_ON_MISSING_HANDLER", "ANSIBLE_ERROR_ON_MISSING_HANDLER error_on_missing_handler", true)
	ForceHandlers            = boolean("DEFAULT_FORCE_HANDLERS", "ANSIBLE_FORCE_HANDLERS force_handlers", false)
	Forks                    = integer("DEFAULT_FORKS", "ANSIBLE_FORKS forks", 50)
	ModuleArgs               = text("DEFAULT_MODULE_ARGS", "ANSIBLE_MODULE_ARGS module_args", "")
	ModuleName               = text("DEFAULT_MODULE_NAME", "module_name", "command")
	NoLog                    = boolean("DEFAULT_NO_LOG", "ANSIBLE_NO_LOG no_log", false)
	PlaybookDir              = path("PLAYBOOK_DIR", "ANSIBLE_PLAYBOOK_DIR playbook_dir", "")
	PollInterval             = integer("DEFAULT_POLL_INTERVAL", "ANSIBLE_POLL_INTERVAL poll_interval", 15)
	RetryFilesEnabled        = boolean("RETRY_FILES_ENABLED", "ANSIBLE_RETRY_FILES_ENABLED retry_files_enabled", false)
	RetryFilesSavePath       = path("RETRY_FILES_SAVE_PATH", "ANSIBLE_RETRY_FILES_SAVE_PATH retry_files_save_path", "")
	Strategy                 = text("DEFAULT_STRATEGY", "ANSIBLE_STRATEGY strategy", "linear")
	TagsRun                  = list("TAGS_RUN", "ANSIBLE_RUN_TAGS tags.run", "")
	TagsSkip                 = list("TAGS_SKIP", "ANSIBLE_SKIP_TAGS tags.skip", "")
	TaskDebuggerIgnoreErrors = boolean("TASK_DEBUGGER_IGNORE_ERRORS", "ANSIBLE_TASK_DEBUGGER_IGNORE_ERRORS task_debugger_ignore_errors", true)
	TaskTimeout              = integer("TASK_TIMEOUT", "ANSIBLE_TASK_TIMEOUT task_timeout", 0)
)

// How playbooks, variables and templates are read.
var (
	AllowBrokenConditionals    = boolean("ALLOW_BROKEN_CONDITIONALS", "ANSIBLE_ALLOW_BROKEN_CONDITIONALS allow_broken_conditionals", false)
	AllowEmbeddedTemplates     = boolean("ALLOW_EMBEDDED_TEMPLATES", "ANSIBLE_ALLOW_EMBEDDED_TEMPLATES allow_embedded_templates", true)
	DuplicateYAMLDictKey       = choice("DUPLICATE_YAML_DICT_KEY", "ANSIBLE_DUPLICATE_YAML_DICT_KEY duplicate_dict_key", "warn", "error", "ignore")
	HashBehaviour              = choice("DEFAULT_HASH_BEHAVIOUR", "ANSIBLE_HASH_BEHAVIOUR hash_behaviour", "replace", "merge")
	InvalidTaskAttributeFailed = boolean("INVALID_TASK_ATTRIBUTE_FAILED", "ANSIBLE_INVALID_TASK_ATTRIBUTE_FAILED invalid_task_attribute_failed", true)
	Jinja2Extensions           = list("DEFAULT_JINJA2_EXTENSIONS", "ANSIBLE_JINJA2_EXTENSIONS jinja2_extensions", "")
	ManagedStr                 = text("DEFAULT_MANAGED_STR", "ansible_managed", "Ansible managed")
	PlaybookVarsRoot           = choice("PLAYBOOK_VARS_ROOT", "ANSIBLE_PLAYBOOK_VARS_ROOT playbook_vars_root", "top", "bottom", "all")
	PrivateRoleVars            = boolean("DEFAULT_PRIVATE_ROLE_VARS", "ANSIBLE_PRIVATE_ROLE_VARS private_role_vars", false)
	YAMLFilenameExtensions     = list("YAML_FILENAME_EXTENSIONS", "ANSIBLE_YAML_FILENAME_EXT yaml_valid_extensions", ".yml,.yaml,.json")
)

// Facts.
var (
	CachePlugin           = text("CACHE_PLUGIN", "ANSIBLE_CACHE_PLUGIN fact_caching", "memory")
	CachePluginConnection = path("CACHE_PLUGIN_CONNECTION", "ANSIBLE_CACHE_PLUGIN_CONNECTION fact_caching_connection", "")
	CachePluginPrefix     = text("CACHE_PLUGIN_PREFIX", "ANSIBLE_CACHE_PLUGIN_PREFIX fact_caching_prefix", "")
	CachePluginTimeout    = integer("CACHE_PLUGIN_TIMEOUT", "ANSIBLE_CACHE_PLUGIN_TIMEOUT fact_caching_timeout", 86400)
	FactsModules          = list("FACTS_MODULES", "ANSIBLE_FACTS_MODULES facts_modules", "smart")
	Gathering             = choice("DEFAULT_GATHERING", "ANSIBLE_GATHERING gathering", "implicit", "explicit", "smart")
	InjectFactsAsVars     = boolean("INJECT_FACTS_AS_VARS", "ANSIBLE_INJECT_FACT_VARS inject_facts_as_vars", true)
)

// Where roles, collections and plugins are.
var (
	AnsibleHome          = path("ANSIBLE_HOME", "ANSIBLE_HOME home", "~/.ansible")
	BecomePluginPath     = pluginPath("BECOME_PLUGIN_PATH", "ANSIBLE_BECOME_PLUGINS become_plugins", "become")
	ConnectionPluginPath = pluginPath("DEFAULT_CONNECTION_PLUGIN_PATH", "ANSIBLE_CONNECTION_PLUGINS connection_plugins", "connection")
	CallbackPluginPath   = pluginPath("DEFAULT_CALLBACK_PLUGIN_PATH", "ANSIBLE_CALLBACK_PLUGINS callback_plugins", "callback")
	CollectionsPaths     = pathspec("COLLECTIONS_PATHS", "ANSIBLE_COLLECTIONS_PATH collections_path", homeMark+"/collections:/usr/share/ansible/collections")
	ModulePath           = pluginPath("DEFAULT_MODULE_PATH", "ANSIBLE_LIBRARY library", "modules")
	RolesPath            = pathspec("DEFAULT_ROLES_PATH", "ANSIBLE_ROLES_PATH roles_path", homeMark+"/roles:/usr/share/ansible/roles:/etc/ansible/roles")
	StrategyPluginPath   = pluginPath("DEFAULT_STRATEGY_PLUGIN_PATH", "ANSIBLE_STRATEGY_PLUGINS strategy_plugins", "strategy")
	VarsPluginPath       = pluginPath("DEFAULT_VARS_PLUGIN_PATH", "ANSIBLE_VARS_PLUGINS vars_plugins", "vars")
)

// Output. A callback's manifest names its own options.
var (
	AnsibleForceColor   = boolean("ANSIBLE_FORCE_COLOR", "ANSIBLE_FORCE_COLOR force_color", false)
	AnsibleNocolor      = boolean("ANSIBLE_NOCOLOR", "ANSIBLE_NOCOLOR nocolor", false)
	CallbacksEnabled    = list("CALLBACKS_ENABLED", "ANSIBLE_CALLBACKS_ENABLED callbacks_enabled", "")
	DeprecationWarnings = boolean("DEPRECATION_WARNINGS", "ANSIBLE_DEPRECATION_WARNINGS deprecation_warnings", true)
	DiffAlways          = boolean("DIFF_ALWAYS", "ANSIBLE_DIFF_ALWAYS diff.always", false)
	DiffContext         = integer("DIFF_CONTEXT", "ANSIBLE_DIFF_CONTEXT diff.context", 3)
	DisplaySkippedHosts = boolean("DISPLAY_SKIPPED_HOSTS", "ANSIBLE_DISPLAY_SKIPPED_HOSTS display_skipped_hosts", true)
	LoadCallbackPlugins = boolean("DEFAULT_LOAD_CALLBACK_PLUGINS", "ANSIBLE_LOAD_CALLBACK_PLUGINS bin_ansible_callbacks", false)
	LogPath             = path("DEFAULT_LOG_PATH", "ANSIBLE_LOG_PATH log_path", "")
	MaxFileSizeForDiff  = integer("MAX_FILE_SIZE_FOR_DIFF", "ANSIBLE_MAX_DIFF_SIZE max_diff_size", 104448)
	ShowCustomStats     = boolean("SHOW_CUSTOM_STATS", "ANSIBLE_SHOW_CUSTOM_STATS show_custom_stats", false)
	StdoutCallback      = text("DEFAULT_STDOUT_CALLBACK", "ANSIBLE_STDOUT_CALLBACK stdout_callback", "default")
	Verbosity           = integer("DEFAULT_VERBOSITY", "ANSIBLE_VERBOSITY verbosity", 0)
)

// Vault.
var (
	AskVaultPass         = boolean("DEFAULT_ASK_VAULT_PASS", "ANSIBLE_ASK_VAULT_PASS ask_vault_pass", false)
	Editor               = text("EDITOR", "ANSIBLE_EDITOR EDITOR editor", "vi")
	Pager                = text("PAGER", "ANSIBLE_PAGER PAGER pager", "less")
	VaultEncryptIdentity = text("DEFAULT_VAULT_ENCRYPT_IDENTITY", "ANSIBLE_VAULT_ENCRYPT_IDENTITY vault_encrypt_identity", "")
	VaultEncryptSalt     = secret("VAULT_ENCRYPT_SALT", "ANSIBLE_VAULT_ENCRYPT_SALT vault_encrypt_salt")
	VaultIDMatch         = boolean("DEFAULT_VAULT_ID_MATCH", "ANSIBLE_VAULT_ID_MATCH vault_id_match", false)
	VaultIdentity        = text("DEFAULT_VAULT_IDENTITY", "ANSIBLE_VAULT_IDENTITY vault_identity", "default")
	VaultIdentityList    = list("DEFAULT_VAULT_IDENTITY_LIST", "ANSIBLE_VAULT_IDENTITY_LIST vault_identity_list", "")
	VaultPasswordFile    = path("DEFAULT_VAULT_PASSWORD_FILE", "ANSIBLE_VAULT_PASSWORD_FILE vault_password_file", "")
)

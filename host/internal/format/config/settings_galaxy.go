package config

// The settings of "playwarden galaxy". Those of each server in the list are read with Ini and Env.
var (
	GalaxyServer        = text("GALAXY_SERVER", "ANSIBLE_GALAXY_SERVER galaxy.server", "https://galaxy.ansible.com")
	GalaxyServerList    = list("GALAXY_SERVER_LIST", "ANSIBLE_GALAXY_SERVER_LIST galaxy.server_list", "")
	GalaxyServerTimeout = integer("GALAXY_SERVER_TIMEOUT", "ANSIBLE_GALAXY_SERVER_TIMEOUT galaxy.server_timeout", 60)
	GalaxyIgnoreCerts   = boolean("GALAXY_IGNORE_CERTS", "ANSIBLE_GALAXY_IGNORE galaxy.ignore_certs", false)
	GalaxyTokenPath     = path("GALAXY_TOKEN_PATH", "ANSIBLE_GALAXY_TOKEN_PATH galaxy.token_path", homeMark+"/galaxy_token")
	GalaxyPathWarning   = boolean("GALAXY_COLLECTIONS_PATH_WARNING", "ANSIBLE_GALAXY_COLLECTIONS_PATH_WARNING galaxy.collections_path_warning", true)

	GalaxyKeyring          = path("GALAXY_GPG_KEYRING", "ANSIBLE_GALAXY_GPG_KEYRING galaxy.gpg_keyring", "")
	GalaxyDisableGPGVerify = boolean("GALAXY_DISABLE_GPG_VERIFY", "ANSIBLE_GALAXY_DISABLE_GPG_VERIFY galaxy.disable_gpg_verify", false)
	GalaxySignatureCount   = text("GALAXY_REQUIRED_VALID_SIGNATURE_COUNT",
		"ANSIBLE_GALAXY_REQUIRED_VALID_SIGNATURE_COUNT galaxy.required_valid_signature_count", "1")

	GalaxyRoleSkeleton       = path("GALAXY_ROLE_SKELETON", "ANSIBLE_GALAXY_ROLE_SKELETON galaxy.role_skeleton", "")
	GalaxyRoleSkeletonIgnore = list("GALAXY_ROLE_SKELETON_IGNORE",
		"ANSIBLE_GALAXY_ROLE_SKELETON_IGNORE galaxy.role_skeleton_ignore", "^.git$,^.*/.git_keep$")
	GalaxyCollectionSkeleton       = path("GALAXY_COLLECTION_SKELETON", "ANSIBLE_GALAXY_COLLECTION_SKELETON galaxy.collection_skeleton", "")
	GalaxyCollectionSkeletonIgnore = list("GALAXY_COLLECTION_SKELETON_IGNORE",
		"ANSIBLE_GALAXY_COLLECTION_SKELETON_IGNORE galaxy.collection_skeleton_ignore", "^.git$,^.*/.git_keep$")
)

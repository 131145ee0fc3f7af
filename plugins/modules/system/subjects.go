package main

// These packages register their modules.
import (
	_ "github.com/playwarden/playwarden/plugins/modules/system/accounts"
	_ "github.com/playwarden/playwarden/plugins/modules/system/apache"
	_ "github.com/playwarden/playwarden/plugins/modules/system/cron"
	_ "github.com/playwarden/playwarden/plugins/modules/system/firewall"
	_ "github.com/playwarden/playwarden/plugins/modules/system/inifile"
	_ "github.com/playwarden/playwarden/plugins/modules/system/kernel"
	_ "github.com/playwarden/playwarden/plugins/modules/system/keypair"
	_ "github.com/playwarden/playwarden/plugins/modules/system/machine"
	_ "github.com/playwarden/playwarden/plugins/modules/system/mounts"
	_ "github.com/playwarden/playwarden/plugins/modules/system/pam"
	_ "github.com/playwarden/playwarden/plugins/modules/system/rights"
	_ "github.com/playwarden/playwarden/plugins/modules/system/services"
	_ "github.com/playwarden/playwarden/plugins/modules/system/settings"
	_ "github.com/playwarden/playwarden/plugins/modules/system/sshkeys"
	_ "github.com/playwarden/playwarden/plugins/modules/system/ufw"
)

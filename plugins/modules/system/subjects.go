package main

// These packages register their modules.
import (
	_ "github.com/playwarden/playwarden/plugins/modules/system/accounts"
	_ "github.com/playwarden/playwarden/plugins/modules/system/cron"
	_ "github.com/playwarden/playwarden/plugins/modules/system/machine"
	_ "github.com/playwarden/playwarden/plugins/modules/system/services"
)

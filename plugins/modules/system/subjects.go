package main

// These packages register their modules.
import (
	_ "github.com/playwarden/playwarden/plugins/modules/system/services"
)

package config

// What the operator sees while a run goes on.
var (
	Stream     = boolean("PLAYWARDEN_STREAM", "PLAYWARDEN_STREAM playwarden.stream", false)
	StatusLine = boolean("PLAYWARDEN_STATUS_LINE", "PLAYWARDEN_STATUS_LINE playwarden.status_line", true)
)

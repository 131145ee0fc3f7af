package templar

import "github.com/playwarden/playwarden/host/internal/base/diag"

// Warn returns where a plugin's warnings go. They may quote a value, so under no_log they say only where they arose.
func (t *Templar) Warn() diag.Warn { return t.warn() }

// Package hostlines lays out a command's live output, for the callbacks that print it and for the engine.
package hostlines

import "strings"

// Format puts the host in front of each line of text. A delegate that differs follows the host.
func Format(host, delegate string, stderr bool, text string) string {
	lead := "[" + host
	if delegate != "" && delegate != host {
		lead += " -> " + delegate
	}
	if lead += "] "; stderr {
		lead += "(stderr) "
	}
	return lead + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+lead) + "\n"
}

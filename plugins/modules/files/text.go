package main

import (
	"github.com/playwarden/playwarden/internal/python/charset"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

// openText reads a file that is to be edited, in the task's encoding.
func openText(c *module.Call, a textfile.Args) (*textfile.File, error) {
	encoding, err := charset.Find(a.Encoding)
	if err != nil {
		return nil, err
	}
	return textfile.Open(c, a, encoding)
}

package argspec

import (
	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// Secrets returns the texts that raw arguments give to secret options, without checking anything. It resolves only those.
func Secrets(options []abi.Option, args *value.Map, resolve func(raw any) any) []string {
	c := &checker{}
	for name, raw := range args.Named() {
		switch option := Lookup(options, name); {
		case option == nil:
		case option.Secret:
			c.noteSecret(true, resolve(raw))
		case len(option.Options) > 0:
			for _, item := range itemsOf(raw) {
				fields, _ := item.(*value.Map)
				c.Secrets = append(c.Secrets, Secrets(option.Options, fields, resolve)...)
			}
		}
	}
	return c.Secrets
}

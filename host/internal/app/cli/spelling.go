package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// otherSpellings maps the second names that Ansible has for some flags to the first.
var otherSpellings = map[string]string{
	"inventory-file":   "inventory",
	"api-key":          "token",
	"role-file":        "requirements-file",
	"key-file":         "private-key",
	"conn-pass-file":   "connection-password-file",
	"become-pass-file": "become-password-file",
}

// respell returns a command line with each long flag under its first name. Like Ansible, it accepts a flag's other
// names, and any beginning that only one flag has.
func respell(root *cobra.Command, words []string) []string {
	command, _, err := root.Find(words)
	respelled := append([]string{}, words...)
	if err != nil {
		return respelled
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.AddFlagSet(command.Flags())
	flags.AddFlagSet(command.InheritedFlags())
	for i, word := range words {
		name, rest, hasValue := strings.Cut(word, "=")
		if name, isLong := strings.CutPrefix(name, "--"); word == "--" {
			break
		} else if isLong && command.Flags().Lookup(name) == nil && (i == 0 || !takesValue(flags, respelled[i-1])) {
			if respelled[i] = "--" + fullName(flags, name); hasValue {
				respelled[i] += "=" + rest
			}
		}
	}
	return respelled
}

func takesValue(flags *pflag.FlagSet, word string) bool {
	var flag *pflag.Flag
	if name, isLong := strings.CutPrefix(word, "--"); isLong {
		flag = flags.Lookup(name)
	} else if len(word) == 2 && word[0] == '-' {
		flag = flags.ShorthandLookup(word[1:])
	}
	return flag != nil && flag.NoOptDefVal == ""
}

func fullName(flags *pflag.FlagSet, name string) string {
	if first, ok := otherSpellings[name]; ok && flags.Lookup(first) != nil {
		return first
	}
	var matches []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if strings.HasPrefix(flag.Name, name) && !flag.Hidden {
			matches = append(matches, flag.Name)
		}
	})
	if len(matches) == 1 {
		return matches[0]
	}
	return name
}

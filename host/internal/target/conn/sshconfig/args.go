package sshconfig

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/playwarden/playwarden/internal/filestamp"
)

// ssh's flags, as the options that they stand for.
var (
	plainFlags = map[byte]string{
		'4': "AddressFamily inet", '6': "AddressFamily inet6", 'A': "ForwardAgent yes", 'a': "ForwardAgent no",
		'K': "GSSAPIDelegateCredentials yes", 'k': "GSSAPIDelegateCredentials no", 'X': "ForwardX11 yes", 'Y': "ForwardX11 yes", 'x': "ForwardX11 no",
		'2': "", 'C': "", 'g': "", 'M': "", 'q': "", 'T': "", 't': "", 'v': "", 'y': "",
	}
	valueFlags = map[byte]string{
		'B': "bindinterface", 'b': "bindaddress", 'c': "ciphers", 'D': "dynamicforward", 'I': "pkcs11provider",
		'i': "identityfile", 'J': "proxyjump", 'L': "localforward", 'l': "user", 'm': "macs", 'p': "port",
		'R': "remoteforward", 'S': "controlpath", 'E': "loglevel", 'e': "escapechar", 'P': "tag", 'w': "tunnel", 'F': "", 'o': "",
	}
)

// commandLine is what ssh's arguments say.
type commandLine struct {
	options
	// file is the argument of -F.
	file string
	// foreign, if set, says what only ssh can make sense of.
	foreign error
	// stamps holds the state of each configuration file, from before it was read.
	stamps map[string]filestamp.Stamp
}

// CheckArgs refuses arguments for ssh with which no client can run a task.
// A wrapper may have flags of its own, and is the judge of them.
func CheckArgs(executable string, args []string) error {
	if !isStock(executable) {
		return nil
	}
	line, err := parseArgs(args)
	if err != nil {
		return err
	}
	return line.check()
}

func parseArgs(args []string) (*commandLine, error) {
	line := &commandLine{options: options{}, stamps: map[string]filestamp.Stamp{}}
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		if len(word) < 2 || word[0] != '-' {
			return nil, fmt.Errorf("%q among the SSH arguments is no option", word)
		}
		for i := 1; i < len(word); i++ {
			flag := word[i]
			if option, ok := plainFlags[flag]; ok {
				if name, value := splitLine(option); name != "" {
					line.options[name] = []string{value}
				}
				if flag == 'K' {
					line.options["gssapiauthentication"] = []string{"yes"}
				}
				continue
			}
			if _, ok := valueFlags[flag]; !ok {
				return nil, fmt.Errorf("the SSH flag -%c is not supported", flag)
			}
			value := word[i+1:]
			if value == "" && len(args) == 0 {
				return nil, fmt.Errorf("the SSH flag -%c has no value", flag)
			} else if value == "" {
				value, args = args[0], args[1:]
			}
			line.foreign = cmp.Or(line.foreign, line.apply(flag, value))
			break
		}
	}
	return line, nil
}

func (c *commandLine) apply(flag byte, value string) error {
	switch flag {
	case 'F':
		c.file = value
		return nil
	case 'o':
		name, text := splitLine(value)
		if !isKnown(name) {
			return fmt.Errorf("the built-in SSH client lacks the option %s", strings.FieldsFunc(value+" ?", func(r rune) bool { return r == ' ' || r == '=' })[0])
		}
		return c.parse(name, text)
	case 'p':
		return c.parse("port", value)
	}
	c.set(valueFlags[flag], value)
	return nil
}

package sshconfig

import (
	"fmt"
	"strings"
)

// ssh's flags, as the options that they stand for.
var (
	plainFlags = map[byte]string{
		'4': "AddressFamily inet", '6': "AddressFamily inet6", 'A': "ForwardAgent yes", 'a': "ForwardAgent no",
		'2': "", 'C': "", 'K': "", 'k': "", 'M': "", 'q': "", 'T': "", 't': "", 'v': "", 'X': "", 'x': "", 'Y': "", 'y': "",
	}
	valueFlags = map[byte]string{
		'B': "bindinterface", 'b': "bindaddress", 'c': "ciphers", 'D': "dynamicforward", 'I': "pkcs11provider",
		'i': "identityfile", 'J': "proxyjump", 'L': "localforward", 'l': "user", 'm': "macs", 'p': "port",
		'R': "remoteforward", 'S': "controlpath", 'E': "loglevel", 'e': "escapechar", 'F': "", 'o': "",
	}
)

// commandLine is what ssh's arguments say.
type commandLine struct {
	options
	// file is the argument of -F.
	file string
}

// CheckArgs refuses arguments for ssh that are wrong, or that would change a run and do not work.
func CheckArgs(args []string) error {
	line, err := parseArgs(args)
	if err != nil {
		return err
	}
	return line.check()
}

func parseArgs(args []string) (*commandLine, error) {
	line := &commandLine{options: options{}}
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
			if err := line.apply(flag, value); err != nil {
				return nil, err
			}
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
			return fmt.Errorf("the SSH option %s is not supported", strings.FieldsFunc(value+" ?", func(r rune) bool { return r == ' ' || r == '=' })[0])
		}
		return c.parse(name, text)
	case 'p':
		return c.parse("port", value)
	}
	c.set(valueFlags[flag], value)
	return nil
}

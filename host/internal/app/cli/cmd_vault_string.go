package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// stringFlags say where encrypt_string gets its values and their names.
type stringFlags struct {
	prompt, showInput bool
	names             []string
	stdinName         string
}

// namedText is a value to encrypt. The name may be empty.
type namedText struct{ name, text string }

func (v *vaultTool) encryptStringCommand() *cobra.Command {
	var f stringFlags
	command := vaultAction("encrypt_string [TEXT...]", "Encrypt values to paste into YAML", cobra.ArbitraryArgs, func(args []string) error {
		return v.encryptStrings(f, args)
	})
	flags := command.Flags()
	flags.BoolVarP(&f.prompt, "prompt", "p", false, "ask for the value")
	flags.BoolVar(&f.showInput, "show-input", false, "show the value as it is typed")
	flags.StringArrayVarP(&f.names, "name", "n", nil, "the variable's `NAME`; give one for each value")
	flags.StringVar(&f.stdinName, "stdin-name", "", "the `NAME` of the variable that is read from standard input")
	return command
}

func (v *vaultTool) encryptStrings(f stringFlags, args []string) error {
	const indent = "          "
	secret, err := v.encryptSecret()
	if err != nil {
		return err
	}
	values, err := v.plainValues(f, args)
	if err != nil {
		return err
	}
	var out []byte
	for _, one := range values {
		if one.text == "" {
			return &exit{exitOptions, errors.New("the value to encrypt is empty")}
		}
		sealed, err := v.seal([]byte(one.text), secret)
		if err != nil {
			return err
		}
		if one.name != "" {
			out = fmt.Appendf(out, "%s: ", one.name)
		}
		out = append(out, "!vault |\n"...)
		for line := range strings.Lines(string(sealed)) {
			out = append(out, indent+line...)
		}
	}
	return v.write(cmp.Or(v.output, standardStream), out, makePrivate)
}

func (v *vaultTool) plainValues(f stringFlags, args []string) ([]namedText, error) {
	fromStdin := slices.Contains(args, standardStream) || f.stdinName != "" || len(args) == 0 && !f.prompt
	var values []namedText
	for _, arg := range args {
		if arg == standardStream {
			continue
		}
		one := namedText{text: arg}
		if len(f.names) > 0 {
			one.name, f.names = f.names[0], f.names[1:]
		}
		values = append(values, one)
	}
	first := namedText{name: f.stdinName}
	if first.name == "" && len(f.names) > 0 {
		first.name = f.names[0]
	}
	var err error
	switch {
	case f.prompt && fromStdin:
		err = &exit{exitOptions, errors.New("--prompt cannot be combined with reading from standard input")}
	case f.prompt:
		first, err = v.askValue(first.name, f.showInput)
	case fromStdin:
		var data []byte
		data, err = v.read(standardStream)
		first.text = string(data)
	default:
		return values, nil
	}
	return slices.Insert(values, 0, first), err
}

func (v *vaultTool) askValue(name string, show bool) (one namedText, err error) {
	if one.name = name; name == "" {
		one.name, err = v.terminal.Ask("Variable name (enter for none): ")
	}
	ask := v.terminal.AskSecret
	if show {
		ask = v.terminal.Ask
	}
	if err == nil {
		one.text, err = ask("Value to encrypt: ")
	}
	if err != nil {
		return one, fmt.Errorf("no value was entered: %w", err)
	}
	return one, nil
}

package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/playwarden/playwarden/host/internal/app/cli"
)

const manFolder = "man/man1"

func (f files) addManPages() error {
	root := cli.Commands()
	root.InitDefaultCompletionCmd()
	return f.addManPage(root)
}

// addManPage adds the pages of a command and of those under it.
func (f files) addManPage(command *cobra.Command) error {
	var page bytes.Buffer
	packed := gzip.NewWriter(&page)
	writeManPage(packed, command)
	err := packed.Close()
	f[manFolder+"/"+pageName(command)+".1.gz"] = page.Bytes()
	for _, child := range children(command) {
		err = errors.Join(err, f.addManPage(child))
	}
	return err
}

func pageName(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

func children(command *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(command.Commands()), func(c *cobra.Command) bool { return !c.IsAvailableCommand() })
}

// writeManPage is used in place of cobra's own generator, which reads help as Markdown, and shows flags as
// --check[=false] and --tags=[].
func writeManPage(w io.Writer, command *cobra.Command) {
	name, usage := pageName(command), command.UseLine()
	if command.HasAvailableSubCommands() {
		usage = command.CommandPath() + " COMMAND"
	}
	fmt.Fprintf(w, ".TH %s 1 \"\" Playwarden \" \"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n", strings.ToUpper(name), name, roff(command.Short))
	fmt.Fprintf(w, ".SH SYNOPSIS\n\\fB%s\\fR\n.SH DESCRIPTION\n%s", roff(usage), paragraphs(cmp.Or(command.Long, command.Short+".")))
	if command.HasAvailableSubCommands() {
		fmt.Fprintln(w, ".SH COMMANDS")
	}
	for _, child := range children(command) {
		fmt.Fprintf(w, ".TP\n\\fB%s\\fR(1)\n%s\n", roff(pageName(child)), roff(child.Short))
	}
	fmt.Fprintln(w, ".SH OPTIONS")
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) { writeFlag(w, flag) })
	command.InheritedFlags().VisitAll(func(flag *pflag.Flag) { writeFlag(w, flag) })
	if command.Example != "" {
		fmt.Fprintf(w, ".SH EXAMPLES\n%s", paragraphs(command.Example))
	}
	if command.HasParent() {
		fmt.Fprintf(w, ".SH SEE ALSO\n\\fB%s\\fR(1)\n", roff(pageName(command.Parent())))
	}
}

func writeFlag(w io.Writer, flag *pflag.Flag) {
	if flag.Hidden {
		return
	}
	names := `\fB` + roff("--"+flag.Name) + `\fR`
	if flag.Shorthand != "" {
		names = `\fB` + roff("-"+flag.Shorthand) + `\fR, ` + names
	}
	argument, usage := pflag.UnquoteUsage(flag)
	if argument != strings.ToUpper(argument) { // It is the name of a Go type.
		argument = "VALUE"
	}
	if flag.NoOptDefVal == "" {
		names += ` \fI` + roff(argument) + `\fR`
	}
	if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
		usage += " (default " + flag.DefValue + ")"
	}
	fmt.Fprintf(w, ".TP\n%s\n%s\n", names, roff(usage))
}

// paragraphs fills text anew, but for its indented lines.
func paragraphs(text string) string {
	var out strings.Builder
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		switch {
		case line == "":
			out.WriteString(".PP\n")
		case line[0] == ' ' || line[0] == '\t':
			out.WriteString(".nf\n" + roff(line) + "\n.fi\n")
		default:
			out.WriteString(roff(line) + "\n")
		}
	}
	return out.String()
}

var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\n", " ")

// roff makes a line that is shown as it is, even if it starts with a dot.
func roff(line string) string { return `\&` + roffEscapes.Replace(line) }

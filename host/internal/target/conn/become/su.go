package become

import (
	"fmt"
	"path"
	"strings"

	"github.com/playwarden/playwarden/host/internal/format/config"
	"github.com/playwarden/playwarden/host/internal/target/conn/option"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

var suPrompts = option.New("ansible_su_prompt_l10n")

func init() {
	register(&method{
		name:     "su",
		settings: methodSettings{config.SuUser, config.SuExe, config.SuFlags, config.SuPassword},
		prompts:  func(s *option.Source) string { return s.Lines(suPrompts, config.SuPrompts.Get(s.Config)) },
		command: func(b Become, line string) (string, error) {
			return fmt.Sprintf("%s %s %s -c %s", b.exe, b.flags, shellwords.Quote(b.User), shellwords.Quote(line)), nil
		},
		timeLimitTest: func(b Become) string {
			program, _, _ := strings.Cut(b.exe, " ")
			if path.Base(program) != "sudo" { // as in "become_exe: sudo su -"
				return ""
			}
			return sudoTimeLimitTest(b, program, "")
		},
	})
}

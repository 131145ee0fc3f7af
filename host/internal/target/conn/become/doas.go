package become

import (
	"fmt"

	"github.com/playwarden/playwarden/host/internal/target/conn/option"
	"github.com/playwarden/playwarden/internal/python/shellwords"
)

var doasPrompts = option.New("ansible_doas_prompt_l10n ANSIBLE_DOAS_PROMPT_L10N doas_become_plugin.localized_prompts")

func init() {
	register(&method{
		name: "doas", collection: "community.general", asksOnTerminal: true, remembersByTerminal: true,
		prompts: func(s *option.Source) string { return s.Lines(doasPrompts, nil) },
		command: func(b Become, line string) (string, error) {
			flags := b.flags
			if b.Password == "" {
				flags += " -n" // It fails instead of asking.
			}
			return fmt.Sprintf("%s %s -u %s %s", b.exe, flags, shellwords.Quote(b.User), line), nil
		},
	})
}

package executor

import (
	"fmt"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/passhash"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// prompt asks for the play's vars_prompt, except those that extra vars answer.
func (p *play) prompt() error {
	for _, prompt := range p.source.Prompts {
		s := p.settings()
		keys, _ := s.value("vars_prompt", &playbook.Setting{Raw: prompt.Keys, Pos: prompt.Pos}).(*value.Map)
		name := textOf(keys.Value("name"))
		if s.err != nil {
			return s.err
		} else if p.Vars.Extra.Has(name) {
			continue
		}
		answer, err := p.answer(name, keys, prompt.Pos)
		if err != nil {
			return diag.At(prompt.Pos, err)
		}
		p.vars.Answer(name, answer)
		if p.Journal != nil && !flagOr(keys.Value("private"), true) && keys.Value("encrypt") == nil {
			p.answered[name] = p.Journal.Digest(answer)
		}
	}
	return nil
}

func (p *play) answer(name string, keys *value.Map, pos diag.Pos) (any, error) {
	var typed string
	var err error
	if p.Terminal.Interactive() {
		typed, err = p.askUntilConfirmed(name, keys)
	} else {
		p.Warn.At(pos, "not asking for %s, because standard input is not a terminal", name)
	}
	answer := keys.Value("default")
	if typed != "" || answer == nil && p.Terminal.Interactive() {
		answer = typed
	}
	if scheme := textOf(keys.Value("encrypt")); scheme != "" && err == nil {
		return passhash.Hash(textOf(answer), passhash.Options{
			Scheme: scheme, Salt: textOf(keys.Value("salt")), SaltSize: numberOr(keys.Value("salt_size"), 0),
		})
	}
	if typed != "" && !flagOr(keys.Value("unsafe"), false) {
		// The error of a broken template must not quote a password.
		return value.Trust(typed, diag.In("the answer for "+name)), err
	}
	if answer == nil {
		return "None", err
	}
	return answer, err
}

func (p *play) askUntilConfirmed(name string, keys *value.Map) (string, error) {
	question := textOf(keys.Value("prompt"))
	if question == "" {
		question = "input for " + name
	}
	if fallback := keys.Value("default"); fallback != nil {
		question += fmt.Sprintf(" [%s]", value.Str(fallback))
	}
	ask := p.Terminal.Ask
	if flagOr(keys.Value("private"), true) {
		ask = p.Terminal.AskSecret
	}
	for {
		answer, err := ask(question + ": ")
		if err != nil || !flagOr(keys.Value("confirm"), false) {
			return answer, err
		}
		if again, err := ask("confirm " + question + ": "); err != nil || again == answer {
			return answer, err
		}
		p.Say("The two answers differ.")
	}
}

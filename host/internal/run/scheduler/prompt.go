package scheduler

import (
	"fmt"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/passhash"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
)

// prompt asks for the play's vars_prompt, except those that extra vars answer. It returns the answers that are not private.
func (p *play) prompt() (public map[string]any, err error) {
	public = map[string]any{}
	for _, prompt := range p.source.Prompts {
		k := p.keywords()
		keys, _ := k.Value("vars_prompt", &playbook.Setting{Raw: prompt.Keys, Pos: prompt.Pos}).(*value.Map)
		name := value.StrOrEmpty(keys.Value("name"))
		if k.Err() != nil {
			return nil, k.Err()
		}
		if p.scheduler.Vars.Extra.Has(name) {
			continue
		}
		answer, err := p.answer(name, keys, prompt.Pos)
		if err != nil {
			return nil, diag.At(prompt.Pos, err)
		}
		p.vars.Answer(name, answer)
		if !value.BoolOr(keys.Value("private"), true) && keys.Value("encrypt") == nil {
			public[name] = answer
		}
	}
	return public, nil
}

func (p *play) answer(name string, keys *value.Map, pos diag.Pos) (any, error) {
	var typed string
	var err error
	if p.scheduler.Env.Terminal.Interactive() {
		typed, err = p.askUntilConfirmed(name, keys)
	} else {
		p.scheduler.Env.Warn.At(pos, "not asking for %s, because standard input is not a terminal", name)
	}
	answer := keys.Value("default")
	if typed != "" || answer == nil && p.scheduler.Env.Terminal.Interactive() {
		answer = typed
	}
	if scheme := value.StrOrEmpty(keys.Value("encrypt")); scheme != "" && err == nil {
		return passhash.Hash(value.StrOrEmpty(answer), passhash.Options{
			Scheme: scheme, Salt: value.StrOrEmpty(keys.Value("salt")), SaltSize: value.IntOr(keys.Value("salt_size"), 0),
		})
	}
	if typed != "" && !value.BoolOr(keys.Value("unsafe"), false) {
		// The error of a broken template must not quote a password.
		return value.Trust(typed, diag.In("the answer for "+name)), err
	}
	// A default becomes text, as a typed answer is.
	return value.Str(answer), err
}

func (p *play) askUntilConfirmed(name string, keys *value.Map) (string, error) {
	question := value.StrOrEmpty(keys.Value("prompt"))
	if question == "" {
		question = "input for " + name
	}
	if fallback := keys.Value("default"); fallback != nil {
		question += fmt.Sprintf(" [%s]", value.Str(fallback))
	}
	ask := p.scheduler.Env.Terminal.Ask
	if value.BoolOr(keys.Value("private"), true) {
		ask = p.scheduler.Env.Terminal.AskSecret
	}
	for {
		answer, err := ask(question + ": ")
		if err != nil || !value.BoolOr(keys.Value("confirm"), false) {
			return answer, err
		}
		again, err := ask("confirm " + question + ": ")
		if err != nil || again == answer {
			return answer, err
		}
		p.scheduler.Env.Say("The two answers differ.")
	}
}

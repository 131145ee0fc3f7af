package keypair

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
)

// keygen describes a run of ssh-keygen. A passphrase is typed on a terminal, since other users can see arguments.
// Without one, emptyFlag says so.
func (p *pair) keygen(emptyFlag string, words ...string) *abi.Exec {
	exec := program.Exec(append([]string{"ssh-keygen"}, words...)...)
	if p.Passphrase == "" {
		exec.Argv = append(exec.Argv, emptyFlag, "")
		return exec
	}
	exec.Env["SSH_ASKPASS_REQUIRE"] = "never"
	answer := p.Passphrase + "\n"
	exec.Terminal = &abi.Terminal{Prompts: []abi.Prompt{{Pattern: `Enter [^\n]*?passphrase[^\n]*?: `, Answers: []string{answer, answer}}}}
	return exec
}

// derive returns the public half of a private key. It is nil if the key is broken, or its passphrase is another.
func (p *pair) derive(path string) (*publicKey, error) {
	exec := p.keygen("-P", "-y", "-f", path)
	exec.Looks = true
	reply, err := p.call.Do(abi.Op{Exec: exec})
	if err != nil || reply.Exit.Code != 0 {
		return nil, err
	}
	lines := strings.Split(strings.TrimSpace(string(reply.Exit.Stdout)), "\n")
	if asked := len(lines) > 1; p.Passphrase != "" && !asked {
		return nil, nil
	}
	return parseKey(lines[len(lines)-1]), nil
}

// draft makes a private key in a private folder, and then puts it in place whole.
func (p *pair) draft(create func(path string) error) error {
	scratch, err := p.call.Do(abi.Op{Temp: &abi.Temp{Directory: true, Scratch: true}})
	if err != nil {
		return err
	}
	defer p.call.Do(abi.Op{Remove: &abi.Remove{Path: scratch.Path, Recursive: true}}) //nolint:errcheck // The engine clears its scratch folder too.
	path := scratch.Path + "/key"
	if err := create(path); err != nil {
		return err
	}
	key, err := p.derive(path)
	if key == nil {
		return cmp.Or(err, errors.New("ssh-keygen cannot read the key that it has made"))
	}
	p.key = key
	return p.write(p.private, 0o600, abi.Write{Path: p.Path, From: path})
}

func (p *pair) generate(path string) error {
	comment := *cmp.Or(p.Comment, new(""))
	return p.runOn(path, p.keygen("-N", "-q", "-t", p.Type, "-b", strconv.Itoa(*p.Size), "-C", comment, "-f", path))
}

func (p *pair) changeComment(path string) error {
	if _, err := p.call.Do(abi.Op{Write: &abi.Write{Path: path, From: p.Path, Attrs: abi.Attrs{Mode: new(uint32(0o600))}}}); err != nil {
		return err
	}
	return p.runOn(path, p.keygen("-P", "-q", "-c", "-C", *p.Comment, "-f", path))
}

// runOn runs an ssh-keygen that writes the pair at path.
func (p *pair) runOn(path string, exec *abi.Exec) error {
	exec.Writes = []string{path, path + ".pub"}
	_, err := program.Do(p.call, exec)
	return err
}

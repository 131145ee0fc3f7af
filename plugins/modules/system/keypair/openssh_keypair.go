// Package keypair holds the module openssh_keypair. The target's ssh-keygen does all that needs the private key, which
// so never leaves the target.
package keypair

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("community.crypto.openssh_keypair", run) }

type args struct {
	attrs.Args
	Path       string  `json:"path"`
	State      string  `json:"state"`
	Type       string  `json:"type"`
	Size       *int    `json:"size"`
	Comment    *string `json:"comment"`
	Passphrase string  `json:"passphrase"`
	Force      bool    `json:"force"`
	Regenerate string  `json:"regenerate"`
	Backend    string  `json:"backend"`
}

type pair struct {
	args
	call            *module.Call
	setter          *attrs.Setter
	private, public *abi.File
	// key is what the private key says of its public half, and published what the .pub file says. Either may be nil.
	key, published *publicKey
}

func run(c *module.Call, a args) (r *module.Result, err error) {
	if err := a.settle(); err != nil {
		return nil, err
	}
	p := &pair{args: a, call: c}
	if err := p.look(); err != nil {
		return nil, err
	}
	before := p.describe()
	r = module.NewResult()
	if a.State == "absent" {
		r.Changed, err = p.remove()
	} else {
		r.Changed, err = p.ensure()
	}
	if err != nil {
		return nil, err
	}
	after := p.describe()
	r.Set("size", *a.Size).Set("type", a.Type).Set("fingerprint", "").Set("public_key", "").Set("comment", "")
	for key, value := range after.All() {
		r.Set(key, value)
	}
	if c.Diff {
		r.Diffs = []module.Diff{{Before: before, After: after}}
	}
	return r.Set("filename", a.Path), nil
}

// settle checks the arguments, and gives the size its default.
func (a *args) settle() error {
	if a.Force {
		a.Regenerate = "always"
	}
	usual := map[string]int{"rsa": 4096, "dsa": 1024, "ecdsa": 256, "ed25519": 256}[a.Type]
	if a.Size == nil || a.Type == "ed25519" {
		a.Size = &usual
	}
	switch size := *a.Size; {
	case a.Type == "rsa" && size < 1024, a.Type == "dsa" && size != 1024, a.Type == "ecdsa" && !slices.Contains([]int{256, 384, 521}, size):
		return fmt.Errorf("an %s key cannot have %d bits: rsa takes 1024 or more, dsa 1024, and ecdsa 256, 384 or 521", a.Type, size)
	case a.Passphrase != "" && a.Backend == "opensshbin":
		return errors.New("passphrase cannot be used with the backend opensshbin")
	case strings.ContainsFunc(a.Passphrase, unicode.IsControl), a.Comment != nil && strings.ContainsAny(*a.Comment, "\r\n"):
		return errors.New("passphrase and comment must each be one line of text")
	}
	return nil
}

func (p *pair) look() (err error) {
	b := p.call.Batch()
	p.setter = p.Setter(p.call, b)
	folder := b.Add(abi.Op{Stat: &abi.Stat{Path: filewrite.Folder(p.Path), Follow: true}})
	private, public := b.Add(p.setter.Stat(p.Path, true)), b.Add(p.setter.Stat(p.Path+".pub", true))
	line := b.Try(abi.Op{Read: &abi.Read{Path: p.Path + ".pub"}})
	if err := b.Send(); err != nil {
		return err
	}
	p.private, p.public, p.published = private.File, public.File, parseKey(string(line.Data))
	switch {
	case folder.File.Type != abi.Directory:
		return fmt.Errorf("the folder of %s does not exist", p.Path)
	case p.private.Type == abi.Directory:
		return fmt.Errorf("%s is a folder, and path must name the key's file", p.Path)
	case p.private.Type != abi.Absent:
		p.key, err = p.derive(p.Path)
	}
	return err
}

func (p *pair) remove() (changed bool, err error) {
	b := p.call.Batch()
	for _, file := range []*abi.File{p.private, p.public} {
		if file.Type != abi.Absent {
			b.Add(abi.Op{Remove: &abi.Remove{Path: file.Path}})
		}
	}
	if changed = b.Len() > 0; p.call.Check {
		return changed, nil
	}
	p.key, p.published = nil, nil
	return changed, b.Send()
}

func (p *pair) ensure() (changed bool, err error) {
	needsKey, err := p.needsKey()
	if err != nil {
		return false, err
	}
	matches := !needsKey && p.published != nil && p.published.data == p.key.data
	if matches && (p.Comment == nil || strings.TrimSpace(*p.Comment) == p.published.comment) {
		return p.keepAttributes(p.private, p.public)
	}
	if p.call.Check {
		if needsKey {
			p.key, p.published = nil, nil // Nothing is known of the new one yet.
		}
		return true, nil
	}
	switch {
	case needsKey:
		err = p.draft(p.generate)
	case p.Comment != nil && *p.Comment != p.key.comment:
		err = p.draft(p.changeComment)
	default:
		_, err = p.keepAttributes(p.private)
	}
	if err != nil {
		return false, err
	}
	p.published = &publicKey{p.key.algorithm, p.key.data, *cmp.Or(p.Comment, new(""))}
	return true, p.write(p.public, 0o644, abi.Write{Path: p.Path + ".pub", Data: []byte(p.published.line())})
}

func (p *pair) needsKey() (bool, error) {
	if p.private.Type == abi.Absent || p.Regenerate == "always" || p.key == nil && p.Regenerate == "full_idempotence" {
		return true, nil
	}
	if p.key == nil {
		return false, fmt.Errorf("%s cannot be read: it is broken, open to other users, or has another passphrase; "+
			"force or regenerate=full_idempotence replaces it", p.Path)
	}
	kind, size := p.key.kind()
	differs := kind != p.Type || size != *p.Size
	if differs && p.Regenerate == "fail" {
		return false, fmt.Errorf("%s is an %s key of %d bits, and regenerate=fail keeps it from being replaced", p.Path, kind, size)
	}
	return differs && p.Regenerate != "never", nil
}

func (p *pair) keepAttributes(files ...*abi.File) (changed bool, err error) {
	b := p.call.Batch()
	for _, file := range files {
		plan, err := p.setter.Queue(b, file)
		if err != nil {
			return false, err
		}
		changed = changed || plan.Changes()
	}
	return changed, b.Send()
}

// write puts one half in the place of old. A new file gets mode, unless the task names another.
func (p *pair) write(old *abi.File, mode uint32, write abi.Write) (err error) {
	base := old
	if old.Type == abi.Absent {
		base = p.setter.Blank(write.Path, abi.Regular)
		base.Mode = mode
	}
	write.Attrs, err = p.setter.Initial(base)
	if err != nil {
		return err
	}
	write.Mode, write.Unsafe = cmp.Or(write.Mode, &base.Mode), p.UnsafeWrites
	if _, err := p.call.Do(abi.Op{Write: &write}); err != nil {
		return err
	}
	return p.setter.Finish(write.Path)
}

func (p *pair) describe() *module.Object {
	d := module.NewObject()
	if p.key != nil {
		kind, size := p.key.kind()
		d.Set("size", size).Set("type", kind).Set("fingerprint", p.key.fingerprint())
	}
	if p.published != nil {
		d.Set("comment", p.published.comment).Set("public_key", p.published.algorithm+" "+p.published.data)
	}
	return d
}

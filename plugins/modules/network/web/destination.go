package web

import (
	"fmt"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/sdk/module"
)

// destination is the file that a response is saved as.
type destination struct {
	call    *module.Call
	options filewrite.Args
	setter  *attrs.Setter
	// path is a folder until name has chosen a file in it.
	path         string
	file, folder *abi.File
}

// openDestination sends the batch, with its own questions added.
func openDestination(c *module.Call, b *module.Batch, options filewrite.Args, path string) (*destination, error) {
	d := &destination{call: c, options: options, setter: options.Setter(c, b), path: path}
	file := b.Add(d.setter.Stat(path, true))
	folder := b.Add(abi.Op{Stat: &abi.Stat{Path: filewrite.Folder(path), Follow: true}})
	if err := b.Send(); err != nil {
		return nil, err
	}
	if d.file, d.folder = file.File, folder.File; d.isFolder() {
		d.folder = d.file
	}
	return d, nil
}

func (d *destination) isFolder() bool { return d.file.Type == abi.Directory }

// usable fails for what would go wrong only after the download.
func (d *destination) usable() error {
	if d.call.Check { // An earlier task may make the folder and the owner.
		return nil
	}
	if d.folder.Type != abi.Directory {
		return fmt.Errorf("Destination %s does not exist", d.folder.Path) //nolint:staticcheck // Playbooks compare this text.
	}
	_, err := d.setter.Initial(d.setter.Blank(d.path, abi.Regular))
	return err
}

// name settles which file is meant, if the task named a folder.
func (d *destination) name(name string) error {
	if !d.isFolder() {
		return nil
	}
	d.path = filewrite.Join(d.path, name)
	return d.refresh()
}

func (d *destination) refresh() error {
	reply, err := d.call.Do(d.setter.Stat(d.path, true))
	if err == nil {
		d.file = reply.File
	}
	return err
}

// checksum returns the file's digest, or "" if there is no file.
func (d *destination) checksum(algorithm string) (string, error) {
	if d.file.Type != abi.Regular {
		return "", nil
	}
	reply, err := d.call.Do(abi.Op{Stat: &abi.Stat{Path: d.path, Follow: true, Checksum: algorithm}})
	if err != nil {
		return "", err
	}
	if reply.File.Checksum == "" {
		return "", fmt.Errorf("%s is there, but cannot be read", d.path)
	}
	return reply.File.Checksum, nil
}

// replace gives the file new content and its attributes, and returns the name of the backup, if it made one.
func (d *destination) replace(content abi.Write) (backup string, err error) {
	if d.call.Check {
		return "", nil
	}
	content.Path = d.path
	op, err := d.options.Op(d.setter, d.file, content)
	if err != nil {
		return "", err
	}
	reply, err := d.call.Do(op)
	if err != nil {
		return "", err
	}
	d.file = reply.File
	return reply.Path, d.setter.Finish(d.path)
}

// keep leaves the content alone, and sets the attributes.
func (d *destination) keep() (changed bool, err error) {
	if d.file.Type == abi.Absent {
		return false, nil
	}
	b, file := d.call.Batch(), *d.file
	if file.Real != "" {
		file.Path = file.Real
	}
	plan, err := d.setter.Queue(b, &file)
	if err != nil || !plan.Changes() {
		return false, err
	}
	if err := b.Send(); err != nil {
		return false, err
	}
	return true, d.refresh()
}

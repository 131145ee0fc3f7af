package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.stat", stat) }

type statArgs struct {
	Path          string `json:"path"`
	Follow        bool   `json:"follow"`
	GetChecksum   bool   `json:"get_checksum"`
	Algorithm     string `json:"checksum_algorithm"`
	GetMime       bool   `json:"get_mime"`
	GetAttributes bool   `json:"get_attributes"`
	GetContext    bool   `json:"get_selinux_context"`
}

func stat(c *module.Call, a statArgs) (*module.Result, error) {
	op := &abi.Stat{Path: a.Path, Follow: a.Follow, Flags: a.GetAttributes}
	if a.GetChecksum {
		op.Checksum = a.Algorithm
	}
	b := c.Batch()
	found := b.Add(abi.Op{Stat: op})
	var mime *abi.Reply
	if a.GetMime {
		argv := []string{"file", "--brief", "--mime-type", "--mime-encoding", "--", a.Path}
		mime = b.Try(abi.Op{Exec: &abi.Exec{Argv: argv, Looks: true, Removes: globEscaper.Replace(a.Path)}})
	}
	if err := b.Send(); err != nil {
		return nil, err
	}
	file := found.File
	info := module.NewObject().Set("exists", file.Type != abi.Absent)
	r := module.NewResult().Set("stat", info)
	if file.Type == abi.Absent {
		return r, nil
	}
	describeInode(info, file)
	describeUse(info, file)
	if a.GetMime {
		describeMime(info, mime.Exit)
	}
	if a.GetAttributes {
		describeFlags(info, file)
	}
	if a.GetContext && file.Context != "" {
		info.Set("selinux_context", attrs.LabelParts(file.Context))
	} else if a.GetContext {
		info.Set("selinux_context", make([]any, 3))
	}
	return r, nil
}

var globEscaper = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

var (
	typeKeys = []struct {
		key  string
		kind abi.FileType
	}{
		{"isdir", abi.Directory}, {"ischr", abi.CharDevice}, {"isblk", abi.BlockDevice}, {"isreg", abi.Regular},
		{"isfifo", abi.Pipe}, {"islnk", abi.Symlink}, {"issock", abi.Socket},
	}
	modeKeys = []struct {
		key string
		bit uint32
	}{
		{"wusr", 0o200}, {"rusr", 0o400}, {"xusr", 0o100}, {"wgrp", 0o020}, {"rgrp", 0o040}, {"xgrp", 0o010},
		{"woth", 0o002}, {"roth", 0o004}, {"xoth", 0o001}, {"isuid", 0o4000}, {"isgid", 0o2000},
	}
)

// describeInode adds what both stat and find tell of a file.
func describeInode(info *module.Object, file *abi.File) {
	info.Set("path", file.Path).Set("mode", fmt.Sprintf("%04o", file.Mode))
	for _, t := range typeKeys {
		info.Set(t.key, file.Type == t.kind)
	}
	info.Set("uid", file.UID).Set("gid", file.GID).Set("size", file.Size).
		Set("inode", file.Inode).Set("dev", file.Device).Set("nlink", file.Links).
		Set("atime", seconds(file.Atime)).Set("mtime", seconds(file.Mtime)).Set("ctime", seconds(file.Ctime))
	for _, m := range modeKeys {
		info.Set(m.key, file.Mode&m.bit != 0)
	}
}

func seconds(nanoseconds int64) float64 {
	return float64(nanoseconds/1e9) + float64(nanoseconds%1e9)*1e-9
}

func describeUse(info *module.Object, file *abi.File) {
	info.Set("blocks", file.Blocks).Set("block_size", file.BlockSize).Set("device_type", file.DeviceType).
		Set("readable", strings.Contains(file.Access, "r")).Set("writeable", strings.Contains(file.Access, "w")).
		Set("executable", strings.Contains(file.Access, "x"))
	if file.Type == abi.Symlink {
		info.Set("lnk_source", file.Real).Set("lnk_target", file.Target)
	}
	for _, known := range [][2]string{{"pw_name", file.User}, {"gr_name", file.Group}, {"checksum", file.Checksum}} {
		if known[1] != "" {
			info.Set(known[0], known[1])
		}
	}
}

// describeMime adds what the program file said, if the target has it.
func describeMime(info *module.Object, exit *abi.Exit) {
	info.Set("mimetype", "unknown").Set("charset", "unknown")
	if exit == nil || exit.Code != 0 {
		return
	}
	if kind, charset, ok := strings.Cut(strings.TrimSpace(string(exit.Stdout)), "; charset="); ok {
		info.Set("mimetype", kind).Set("charset", charset)
	}
}

func describeFlags(info *module.Object, file *abi.File) {
	var (
		version any
		bits    uint32
	)
	if file.Flags != nil && file.Generation != nil {
		version = strconv.FormatUint(uint64(*file.Generation), 10)
	}
	if file.Flags != nil {
		bits = *file.Flags
	}
	letters, names := attrs.FlagNames(bits)
	info.Set("version", version).Set("attributes", names).Set("attr_flags", letters)
}

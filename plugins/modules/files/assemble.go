package main

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/textfile"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.assemble", assemble) }

type assembleArgs struct {
	placeArgs
	Src          string `json:"src"`
	RemoteSrc    bool   `json:"remote_src"`
	Decrypt      bool   `json:"decrypt"`
	Delimiter    string `json:"delimiter"`
	Regexp       string `json:"regexp"`
	IgnoreHidden bool   `json:"ignore_hidden"`
}

func assemble(c *module.Call, a assembleArgs) (*module.Result, error) {
	entries, err := a.list(c)
	if err != nil {
		return nil, err
	}
	fragments, err := a.choose(c, entries)
	if err != nil {
		return nil, err
	}
	joined, md5sum, err := a.joinElsewhere(c, fragments)
	if joined == nil && err == nil {
		joined, md5sum, err = a.joinHere(c, fragments)
	}
	if err != nil {
		return nil, err
	}
	a.Force = true
	p := newPlacer(c, a.placeArgs)
	old, err := p.locate("")
	if err != nil {
		return nil, err
	}
	r, err := p.one(joined, old)
	if err != nil {
		return r, err
	}
	if len(p.diffs) > 0 {
		r.Set("diff", p.diffs[0]) // Unlike copy's, this diff is not a list.
	}
	return r.Set("src", a.Src).Set("md5sum", md5sum).Msg("OK"), nil
}

// list returns the entries of the folder src, by name.
func (a *assembleArgs) list(c *module.Call) ([]abi.File, error) {
	b := c.Batch()
	var folder, listing *abi.Reply
	if a.RemoteSrc {
		folder = b.Add(abi.Op{Stat: &abi.Stat{Path: a.Src, Follow: true}})
		listing = b.Add(abi.Op{Walk: &abi.Walk{Path: a.Src, Depth: 1}})
	} else {
		folder = b.Add(abi.Op{Source: &abi.Source{Option: "src", KeepVault: !a.Decrypt}})
		listing = folder
	}
	err := b.Send()
	switch {
	case folder.File == nil || folder.File.Type == abi.Directory:
		return listing.Files, err
	case folder.File.Type == abi.Absent:
		return nil, module.Fail("Source (%s) does not exist", a.Src)
	}
	return nil, module.Fail("Source (%s) is not a directory", a.Src).With(abi.KeyFinal, !a.RemoteSrc)
}

// choose returns the entries that are fragments: files, or links to files, that the options let through.
func (a *assembleArgs) choose(c *module.Call, entries []abi.File) (fragments []abi.File, err error) {
	re, err := compile("regexp", a.Regexp, 0)
	if err != nil {
		return nil, module.Fail("%w", err).With(abi.KeyFinal, !a.RemoteSrc)
	}
	b := c.Batch()
	var replies []*abi.Reply
	for i, entry := range entries {
		name := path.Base(entry.Path)
		match, err := re.Search(name)
		switch {
		case err != nil:
			return nil, fmt.Errorf("regexp: %w", err)
		case match == nil, a.IgnoreHidden && name[0] == '.', !a.RemoteSrc && name != entry.Path:
		case a.RemoteSrc && entry.Type == abi.Symlink:
			replies = append(replies, b.Try(abi.Op{Stat: &abi.Stat{Path: entry.Path, Follow: true}}))
		default:
			replies = append(replies, &abi.Reply{File: &entries[i]})
		}
	}
	err = b.Send()
	for _, reply := range replies {
		if reply.File != nil && reply.File.Type == abi.Regular {
			fragments = append(fragments, *reply.File)
		}
	}
	return fragments, err
}

// separator returns the delimiter's line. As in Ansible, one that has a line end gets a second only on the controller.
func (a *assembleArgs) separator() string {
	switch delimiter := unescape(a.Delimiter); {
	case delimiter == "":
		return ""
	case a.RemoteSrc:
		return textfile.Ended(delimiter)
	default:
		return delimiter + "\n"
	}
}

func totalSize(files []abi.File) (total int64) {
	for i := range files {
		total += files[i].Size
	}
	return total
}

// joinElsewhere starts each fragment on a new line, with the separator between them, and reads none: the target or the
// engine joins them. It returns no content if they are small enough for a diff to show, or the engine cannot do that.
func (a *assembleArgs) joinElsewhere(c *module.Call, fragments []abi.File) (joined *content, md5sum string, err error) {
	if totalSize(fragments) <= 2*diffLimit {
		return nil, "", nil
	}
	join, separator := new(abi.Content), a.separator()
	for i, fragment := range fragments {
		if i > 0 && separator != "" {
			join.Parts = append(join.Parts, abi.Part{Text: separator})
		}
		part := abi.Part{Handle: fragment.Handle, EndLine: i < len(fragments)-1}
		if a.RemoteSrc {
			part.From = fragment.Path
		}
		join.Parts = append(join.Parts, part)
	}
	b := c.Batch()
	bySHA1 := b.Add(abi.Op{Stat: &abi.Stat{Join: join, Checksum: "sha1"}})
	byMD5 := b.Add(abi.Op{Stat: &abi.Stat{Join: join, Checksum: "md5"}})
	err = b.Send()
	if module.Is(err, abi.CodeUnknown) {
		return nil, "", nil
	} else if err != nil {
		return nil, "", err
	}
	joined = &content{File: *bySHA1.File}
	if a.RemoteSrc {
		joined.join = join
	}
	joined.Mode = privateMode
	return joined, byMD5.File.Checksum, nil
}

// joinHere is joinElsewhere in the module's memory.
func (a *assembleArgs) joinHere(c *module.Call, fragments []abi.File) (joined *content, md5sum string, err error) {
	const most = 200 << 20 // One fragment may be as large as the whole, and both must fit.
	separator := a.separator()
	size := totalSize(fragments) + int64(len(fragments)*(len(separator)+1))
	if size > most {
		return nil, "", module.Fail("the fragments in %s have more than the %d MiB that can be joined for a plan", a.Src, most>>20)
	}
	data, between := make([]byte, 0, size), ""
	err = readEach(c, fragments, func(_ *abi.File, fragment []byte, err error) error {
		data = append(append(data, between...), fragment...)
		if between = separator; !bytes.HasSuffix(fragment, []byte("\n")) {
			between = "\n" + separator
		}
		return err
	})
	return held(data), fmt.Sprintf("%x", md5.Sum(data)), err
}

// unescape replaces the backslash escapes in text, and leaves any other backslash.
func unescape(text string) string {
	var out strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, 0)
		if err != nil {
			r, rest = '\\', text[1:]
		}
		out.WriteRune(r)
		text = rest
	}
	return out.String()
}

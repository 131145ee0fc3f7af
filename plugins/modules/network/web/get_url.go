package web

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/plugins/modules/shared/attrs"
	"github.com/playwarden/playwarden/plugins/modules/shared/download"
	"github.com/playwarden/playwarden/plugins/modules/shared/filewrite"
	"github.com/playwarden/playwarden/sdk/module"
)

func init() { module.Register("ansible.builtin.get_url", getURL) }

const statusNotModified = 304

type getURLArgs struct {
	requestArgs
	filewrite.Args
	Dest     string `json:"dest"`
	TmpDest  string `json:"tmp_dest"`
	Checksum string `json:"checksum"`
}

// getter is one run of get_url.
type getter struct {
	getURLArgs
	call   *module.Call
	result *module.Result
	dest   *destination
	// waitingRoom is the folder that the download goes to first.
	waitingRoom *abi.File
	// wanted is the checksum that the task gives, if it gives one.
	wanted checksum
}

// fetched is the content at the URL. In check mode it has no path, and has checksums only if they are needed.
type fetched struct {
	path, name        string
	sha1, md5, wanted string
	temporary         bool
}

func getURL(c *module.Call, a getURLArgs) (*module.Result, error) {
	g := &getter{getURLArgs: a, call: c, result: module.NewResult()}
	g.result.Set("dest", a.Dest).Set("url", a.URL).Set("elapsed", 0)
	if err := g.look(); err != nil {
		return g.result, err
	}
	err := g.get()
	g.result.Set("dest", g.dest.path)
	attrs.Describe(g.result, g.dest.file)
	g.dest.setter.WarnOfMissing(g.result)
	return g.result, err
}

func (g *getter) look() (err error) {
	b, room := g.call.Batch(), new(abi.Reply)
	if g.TmpDest != "" {
		room = b.Add(abi.Op{Stat: &abi.Stat{Path: g.TmpDest, Follow: true}})
	}
	if g.dest, err = openDestination(g.call, b, g.Args, g.Dest); err != nil {
		return err
	}
	switch g.waitingRoom = cmp.Or(room.File, g.dest.folder); {
	case room.File == nil || room.File.Type == abi.Directory:
	case room.File.Type != abi.Absent:
		return fmt.Errorf("%s is a file but should be a directory", g.TmpDest)
	case !g.call.Check:
		return fmt.Errorf("%s directory does not exist", g.TmpDest)
	}
	if err := g.dest.usable(); err != nil {
		return err
	}
	g.wanted, err = g.resolveChecksum()
	return err
}

func (g *getter) get() (err error) {
	if g.wanted.digest != "" && !g.Force && g.dest.file.Type == abi.Regular {
		has, err := g.dest.checksum(g.wanted.algorithm)
		if err != nil {
			return err
		}
		if has == g.wanted.digest {
			g.result.Set("checksum_dest", nil).Set("checksum_src", nil).Msg("file already exists")
			if g.result.Changed, err = g.dest.keep(); g.result.Changed {
				g.result.Msg("file already exists but file attributes changed")
			}
			return err
		}
		g.Force = true // The file's date must not keep the server from sending the right one.
	}
	start := time.Now()
	content, err := g.fetch()
	g.result.Set("elapsed", secondsSince(start))
	if err != nil {
		return err
	}
	if content == nil {
		g.result.Changed, err = g.dest.keep()
		return err
	}
	err = g.install(content)
	if content.temporary {
		err = errors.Join(err, g.call.Remove(content.path))
	}
	return err
}

// fetch returns nil if the server has nothing newer than the file.
func (g *getter) fetch() (*fetched, error) {
	algorithms := []string{"sha1", "md5", cmp.Or(g.wanted.algorithm, "crc32")}
	if path, local := download.LocalPath(g.URL); local {
		return g.fetchLocal(path, algorithms)
	}
	if strings.HasPrefix(g.URL, "ftp://") {
		return nil, errors.New("ftp:// is not supported in url; use the server's http:// or https:// address")
	}
	request := g.request(g.dest.file)
	var err error
	switch {
	case !g.call.Check:
		request.Checksums = algorithms
		if request.Beside, err = landing(g.call, g.waitingRoom); err != nil {
			return nil, err
		}
	case g.dest.file.Type == abi.Absent:
		request.Method = "HEAD"
	default: // Only the content can tell whether the file would change.
		request.Checksums, request.Discard = algorithms, true
	}
	reply, err := g.call.Do(abi.Op{HTTP: &request})
	if err != nil {
		return nil, errors.New(requestFailure(err))
	}
	response := reply.HTTP
	g.result.Set("status_code", response.Status).Msg(statusText(response))
	switch {
	case response.Status == statusNotModified && g.dest.file.Type == abi.Regular:
		return nil, nil
	case response.Status != 200:
		return nil, module.Fail("Request failed").With("response", statusText(response))
	}
	var sums [3]string
	copy(sums[:], response.Checksums)
	return &fetched{reply.Path, offeredName(response), sums[0], sums[1], sums[2], reply.Path != ""}, nil
}

func (g *getter) fetchLocal(path string, algorithms []string) (*fetched, error) {
	b := g.call.Batch()
	var sums []*abi.Reply
	for _, algorithm := range algorithms {
		sums = append(sums, b.Add(abi.Op{Stat: &abi.Stat{Path: path, Follow: true, Checksum: algorithm}}))
	}
	if err := b.Send(); err != nil {
		return nil, err
	}
	if sums[0].File.Checksum == "" {
		return nil, errors.New(requestFailure(fmt.Errorf("%s is not a file that can be read", path)))
	}
	g.result.Set("status_code", nil).Msg(fmt.Sprintf("OK (%d bytes)", sums[0].File.Size))
	return &fetched{path, download.FileName(g.URL), sums[0].File.Checksum, sums[1].File.Checksum, sums[2].File.Checksum, false}, nil
}

func (g *getter) install(content *fetched) error {
	if err := g.dest.name(content.name); err != nil {
		return err
	}
	had, err := g.dest.checksum("sha1")
	if err != nil {
		return err
	}
	g.result.Set("src", orNone(content.path)).Set("checksum_src", orNone(content.sha1)).Set("checksum_dest", orNone(had))
	if g.wanted.digest != "" && content.wanted != "" && content.wanted != g.wanted.digest {
		return module.Fail("The checksum for %s did not match %s; it was %s.", download.Public(g.URL), g.wanted.digest, content.wanted)
	}
	if !g.call.Check {
		g.result.Set("md5sum", content.md5)
	}
	if had != "" && had == content.sha1 {
		g.result.Changed, err = g.dest.keep()
		return err
	}
	backup, err := g.dest.replace(abi.Write{From: content.path})
	if backup != "" {
		g.result.Set("backup_file", backup)
	}
	g.result.Changed = err == nil
	return err
}

func orNone(text string) any {
	if text == "" {
		return nil
	}
	return text
}

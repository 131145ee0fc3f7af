// Package archive reads the members of tar and zip files.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/playwarden/playwarden/abi"
)

// Visit is given each member in turn. content is nil unless the member is a regular file with content of its own.
type Visit func(member abi.File, content io.Reader) error

// Read goes through a zip file, or a tar file that may be compressed. It fails for a member that is not a file, a
// directory or a link.
func Read(file *io.SectionReader, visit Visit) error {
	stream := bufio.NewReaderSize(file, 64<<10)
	head, _ := stream.Peek(512) // A short file fails below.
	starts := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	var plain io.Reader
	var err error
	switch {
	case len(head) == 512 && bytes.HasPrefix(head[257:], []byte("ustar")):
		plain = stream
	case starts("\x1f\x8b"):
		plain, err = gzip.NewReader(stream)
	case starts("BZh"):
		plain = bzip2.NewReader(stream)
	case starts("\xfd7zXZ"):
		plain, err = xz.NewReader(stream)
	case starts("\x28\xb5\x2f\xfd"):
		decoder, err := zstd.NewReader(stream, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return err
		}
		defer decoder.Close()
		plain = decoder
	default:
		return readZip(file, visit)
	}
	if err != nil {
		return err
	}
	return readTar(tar.NewReader(plain), visit)
}

func readTar(reader *tar.Reader, visit Visit) error {
	for {
		h, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		member := abi.File{
			Path: h.Name, Type: abi.Regular, Mode: uint32(h.Mode & 0o7777), UID: h.Uid, GID: h.Gid, User: h.Uname, Group: h.Gname,
			Mtime: h.ModTime.UnixNano(),
		}
		var content io.Reader
		switch h.Typeflag {
		case tar.TypeXGlobalHeader: // git archive keeps the commit there.
			continue
		case tar.TypeReg, tar.TypeGNUSparse:
			content = reader
		case tar.TypeDir:
			member.Type = abi.Directory
		case tar.TypeSymlink:
			member.Type, member.Target = abi.Symlink, h.Linkname
		case tar.TypeLink:
			member.Target = h.Linkname
		default:
			return fmt.Errorf("%q is not a file, a directory or a link", h.Name)
		}
		if err := visit(member, content); err != nil {
			return err
		}
	}
}

func readZip(file *io.SectionReader, visit Visit) error {
	reader, err := zip.NewReader(file, file.Size())
	if err != nil {
		return err
	}
	for _, member := range reader.File {
		if err := visitZipped(member, visit); err != nil {
			return err
		}
	}
	return nil
}

func visitZipped(file *zip.File, visit Visit) error {
	const encrypted, longestLink = 1, 4096
	if file.Flags&encrypted != 0 {
		return fmt.Errorf("%q is encrypted", file.Name)
	}
	member := abi.File{Path: file.Name, Type: abi.Regular, Mode: uint32(file.Mode().Perm()), Mtime: file.Modified.UnixNano()}
	if file.Mode().IsDir() {
		member.Type = abi.Directory
		return visit(member, nil)
	}
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if file.Mode()&fs.ModeSymlink == 0 {
		return visit(member, content)
	}
	target, err := io.ReadAll(io.LimitReader(content, longestLink))
	if err != nil {
		return err
	}
	member.Type, member.Target = abi.Symlink, string(target)
	return visit(member, nil)
}

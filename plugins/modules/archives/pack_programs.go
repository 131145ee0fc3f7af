package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
	"github.com/playwarden/playwarden/internal/rawtext"
	"github.com/playwarden/playwarden/plugins/modules/shared/program"
)

// compressors holds each format's command, which gives equal bytes for equal input, and its library in Python.
// Ansible needs only Python on the target, so that stands in for a program that is missing.
var compressors = map[string]struct {
	argv   []string
	python string
}{
	"tar": {argv: []string{"cat"}},
	"gz":  {[]string{"gzip", "-9", "-n"}, "zlib.compressobj(9, zlib.DEFLATED, 31)"},
	"bz2": {[]string{"bzip2"}, "bz2.BZ2Compressor()"},
	"xz":  {[]string{"xz"}, "lzma.LZMACompressor()"},
}

const pythonCompress = `import sys, %s
packer = %s
for block in iter(lambda: sys.stdin.buffer.read(1 << 20), b""):
    sys.stdout.buffer.write(packer.compress(block))
sys.stdout.buffer.write(packer.flush())`

const pythonZip = `import os, sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as packed:
    for name in sys.stdin.buffer.read().split(b"\0")[:-1]:
        packed.write(os.fsdecode(name))`

// These scripts get the draft, then the file or tar's flag, then the compressor's command. The shell may have no
// pipefail, so tar's exit code comes as the output.
const (
	compressScript = `draft=$1 file=$2; shift 2; exec "$@" <"$file" >"$draft"`
	tarScript      = `draft=$1 flag=$2; shift 2; { { tar -c -f - --no-recursion $flag -T -; echo $? >&3; } | "$@" >"$draft"; } 3>&1`
)

// emptyZip is a zip file with no members, which the program zip will not make.
const emptyZip = "PK\x05\x06\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"

// build packs the items into a new file.
func (p *packing) build(draft string) error {
	b := p.call.Batch()
	found := program.Find(b, "cat", "gzip", "bzip2", "xz", "zip", "python3")
	if err := b.Send(); err != nil {
		return err
	}
	if p.Format == "zip" {
		return p.buildZip(draft, found)
	}
	compressor := compressors[p.Format]
	argv := slices.Concat([]string{found(compressor.argv[0])}, compressor.argv[1:])
	if argv[0] == "" {
		library, _, _ := strings.Cut(compressor.python, ".")
		argv = []string{found("python3"), "-I", "-c", fmt.Sprintf(pythonCompress, library, compressor.python)}
	}
	if argv[0] == "" {
		return fmt.Errorf("the format %s needs %s or python3 on the target", p.Format, compressor.argv[0])
	}
	if !p.onlyCompresses() {
		return p.buildTar(draft, argv)
	}
	return p.runPacker(draft, program.Exec(slices.Concat([]string{"sh", "-c", compressScript, "sh", draft, p.found[0].Path}, argv)...))
}

func (p *packing) runPacker(draft string, exec *abi.Exec) error {
	exec.Writes = []string{draft}
	reply, err := p.call.Do(abi.Op{Exec: exec})
	if err == nil && reply.Exit.Code != 0 {
		return program.Failure(p.Dest+" could not be packed", reply.Exit)
	}
	return err
}

// overItems describes a run of a program that reads the members' names, each with an end, in the folder that they start from.
func (p *packing) overItems(end string, argv ...string) *abi.Exec {
	exec := program.Exec(argv...)
	if strings.HasPrefix(p.paths[0], p.root) {
		exec.Dir = p.root
	}
	for _, item := range p.items {
		exec.Stdin = append(exec.Stdin, rawtext.Unescape(p.name(item.Path))+end...)
	}
	return exec
}

// hasOddName reports whether a list with one name on each line could be misread.
func (p *packing) hasOddName() bool {
	return slices.ContainsFunc(p.items, func(item abi.File) bool {
		name := p.name(item.Path)
		return strings.ContainsAny(name, "\r\n\\") || strings.HasPrefix(name, "-") || strings.TrimSpace(name) != name
	})
}

func (p *packing) buildTar(draft string, compressor []string) error {
	flag, end := "", "\n"
	if p.hasOddName() { // BusyBox's tar lacks the flag.
		flag, end = "--null", "\x00"
	}
	exec := p.overItems(end, append([]string{"sh", "-c", tarScript, "sh", draft, flag}, compressor...)...)
	exec.Writes = []string{draft}
	reply, err := p.call.Do(abi.Op{Exec: exec})
	if err != nil {
		return err
	}
	code, said := strings.TrimSpace(string(reply.Exit.Stdout)), strings.TrimSpace(string(reply.Exit.Stderr))
	// A log that grows meanwhile is packed as far as it was, but then must not be removed.
	grew := code == "1" && strings.HasSuffix(said, "file changed as we read it") && !p.Remove
	if reply.Exit.Code != 0 || code != "0" && !grew {
		return fmt.Errorf("%s could not be packed: %s", p.Dest, said)
	}
	if grew {
		p.result.Warn("%s", said)
	}
	return nil
}

func (p *packing) buildZip(draft string, found func(string) string) error {
	switch zip, python := found("zip"), found("python3"); {
	case len(p.items) == 0:
		return p.call.WriteFile(draft, []byte(emptyZip), abi.Attrs{})
	case python != "" && (zip == "" || p.hasOddName()):
		return p.runPacker(draft, p.overItems("\x00", python, "-I", "-c", pythonZip, draft))
	case zip == "":
		return fmt.Errorf("the format %s needs zip or python3 on the target", p.Format)
	default:
		// -MM makes a name that is not found an error, and -nw keeps names from being patterns.
		return p.runPacker(draft, p.overItems("\n", zip, "-q", "-X", "-MM", "-nw", draft, "-@"))
	}
}

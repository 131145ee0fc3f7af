package attrs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/playwarden/playwarden/abi"
)

// flag is one of an inode's flags. Its name is empty where results have none for it.
type flag struct {
	letter rune
	bit    uint32
	name   string
}

// flags are in lsattr's order.
var flags = []flag{
	{'s', 0x1, "zero"}, {'u', 0x2, "undelete"}, {'S', 0x8, "synchronous"}, {'D', 0x10000, "dirsync"},
	{'i', 0x10, "immutable"}, {'a', 0x20, "append"}, {'d', 0x40, "nodump"}, {'A', 0x80, "noatime"},
	{'c', 0x4, "compressed"}, {'E', 0x800, "encrypted"}, {'j', 0x4000, "journaled"}, {'I', 0x1000, "indexed"},
	{'t', 0x8000, "notail"}, {'T', 0x20000, "blockroot"}, {'e', 0x80000, "extents"}, {'C', 0x800000, "nocow"},
	{'x', 0x2000000, ""}, {'F', 0x40000000, ""}, {'N', 0x10000000, "inline"}, {'P', 0x20000000, ""},
	{'V', 0x100000, ""}, {'m', 0x400, ""},
}

// layoutFlags say how the file system stores a file. Replacing a file's flags leaves them: E, I, e, N and V.
const layoutFlags = 0x800 | 0x1000 | 0x80000 | 0x10000000 | 0x100000

// FlagNames returns the letters that lsattr shows for these flags, and their names.
func FlagNames(bits uint32) (letters string, names []string) {
	for _, f := range flags {
		if bits&f.bit != 0 {
			letters += string(f.letter)
			if f.name != "" {
				names = append(names, f.name)
			}
		}
	}
	return letters, names
}

// applyFlags returns what chattr would make of old: text is letters, after +, - or an optional =.
func applyFlags(text string, old uint32) (uint32, error) {
	letters := strings.TrimLeft(text, "+-=")
	var named uint32
	for _, letter := range letters {
		i := slices.IndexFunc(flags, func(f flag) bool { return f.letter == letter })
		if i < 0 {
			return 0, fmt.Errorf("attributes has %q, which is not one of chattr's letters", letter)
		}
		named |= flags[i].bit
	}
	switch text[:len(text)-len(letters)] {
	case "+":
		return old | named, nil
	case "-":
		return old &^ named, nil
	case "=", "":
		return old&layoutFlags | named, nil
	}
	return 0, fmt.Errorf("attributes takes one of +, - and = before its letters, not %s", text)
}

func (s *Setter) planFlags(p *Plan, file *abi.File) error {
	if s.args.Attributes == nil {
		return nil
	}
	var old uint32
	if file.Flags != nil {
		old = *file.Flags
	}
	bits, err := applyFlags(*s.args.Attributes, old)
	if err == nil && bits != old {
		p.Flags = &bits
		letters, _ := FlagNames(old)
		p.Note("attributes", letters, *s.args.Attributes)
	}
	return err
}

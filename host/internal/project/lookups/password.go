package lookups

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/playwarden/playwarden/host/internal/base/atomicfile"
	"github.com/playwarden/playwarden/host/internal/base/bounded"
	"github.com/playwarden/playwarden/host/internal/project/passhash"
	"github.com/playwarden/playwarden/host/internal/project/templar"
	"github.com/playwarden/playwarden/internal/python/pystr"
)

const (
	saltMark  = " salt="
	identMark = " ident="
)

// characterSets holds the names that chars may use, which are those of Python's string module.
var characterSets = map[string]string{
	"ascii_letters":   lowerCase + upperCase,
	"ascii_lowercase": lowerCase,
	"ascii_uppercase": upperCase,
	"digits":          digits,
	"hexdigits":       digits + "abcdefABCDEF",
	"octdigits":       digits[:8],
	"printable":       digits + lowerCase + upperCase + punctuation + whiteSpace,
	"punctuation":     punctuation,
	"whitespace":      whiteSpace,
}

// stored is the content of a password file.
type stored struct{ password, salt, ident string }

type passwordRequest struct {
	generate      func() (string, error)
	scheme, ident string
}

func password(c *call) ([]any, error) {
	given := c.options
	return c.eachText(func(term string) ([]any, error) {
		c.options = given
		path, err := c.passwordPath(term)
		if err != nil {
			return nil, err
		}
		length, characters := c.number("length", 20), c.passwordCharacters()
		r := passwordRequest{scheme: c.text("encrypt", ""), ident: c.text("ident", ""), generate: func() (string, error) {
			p := c.newPicker()
			p.add(characters, length)
			return string(p.picked), p.err
		}}
		if c.err != nil {
			return nil, c.err
		}
		s, madeUp, err := r.complete(path)
		if madeUp && c.options.Value("seed") == nil {
			c.t.NoteUnsteady(templar.Chance)
		}
		if madeUp && err == nil && path != os.DevNull && !c.ReadOnly {
			s, err = r.store(path)
		}
		if path != os.DevNull {
			c.t.NoteRead(path) // only now, since store may have written the file
		}
		if err != nil || r.scheme == "" {
			return []any{s.password}, err
		}
		hash, err := passhash.Hash(s.password, passhash.Options{Scheme: r.scheme, Salt: s.salt, Ident: s.ident})
		return []any{hash}, err
	})
}

// passwordPath sets the options that follow the path in a term. The path may hold spaces.
func (c *call) passwordPath(term string) (string, error) {
	path, options, _ := strings.Cut(term, " ")
	rest, err := c.inlineOptions(options, "chars", "encrypt", "ident", "length", "seed")
	if err != nil {
		return "", err
	}
	if rest != "" {
		if path += " " + rest; !strings.HasPrefix(term, path) {
			return "", fmt.Errorf("%q follows the options, and is not name=value", rest)
		}
	}
	if path == "" {
		return "", errors.New("it needs the path of a file, or /dev/null to keep nothing")
	}
	if path = c.Config.ExpandUser(path); !filepath.IsAbs(path) && path[0] != '$' {
		path = filepath.Join(c.playbookDir(), path)
	}
	return c.Config.Path(path), nil
}

// passwordCharacters never gives a quotation mark.
func (c *call) passwordCharacters() string {
	var names []string
	if text, ok := c.options.Value("chars").(string); ok {
		if names = strings.Split(text, ","); strings.Contains(text, ",,") {
			names = append([]string{","}, names...)
		}
	} else {
		names = c.list("chars")
	}
	var characters strings.Builder
	for _, name := range names {
		characters.WriteString(cmp.Or(characterSets[name], name))
	}
	if len(names) == 0 || c.text("chars", "") == "" {
		return lowerCase + upperCase + digits + ".,:-_"
	}
	return strings.NewReplacer(`"`, "", `'`, "").Replace(characters.String())
}

// store returns what path holds, after adding what is missing. Hosts and runs that race all get the same answer.
func (r passwordRequest) store(path string) (s stored, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return s, err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return s, err
	}
	defer dir.Close()
	if err := unix.Flock(int(dir.Fd()), unix.LOCK_EX); err != nil {
		return s, fmt.Errorf("cannot lock %s: %w", dir.Name(), err)
	}
	s, changed, err := r.complete(path)
	if err != nil || !changed {
		return s, err
	}
	return s, atomicfile.Write(path, []byte(s.String()+"\n"), 0o600)
}

// complete reads path, and makes up what it lacks.
func (r passwordRequest) complete(path string) (s stored, changed bool, err error) {
	data, err := bounded.ReadFile(path)
	s = parseStored(strings.TrimRightFunc(string(data), pystr.IsSpace))
	if changed = path == os.DevNull || errors.Is(err, fs.ErrNotExist); changed {
		s.password, err = r.generate()
	}
	if err != nil || r.scheme == "" {
		return s, changed, err
	}
	if r.ident != "" && s.ident != "" && r.ident != s.ident {
		return s, false, fmt.Errorf("ident is %s, but %s was made with %s", r.ident, path, s.ident)
	}
	before := s
	if s.ident = cmp.Or(s.ident, r.ident); s.ident == "" && r.scheme == "bcrypt" {
		s.ident = "2b"
	}
	if s.salt == "" {
		s.salt, err = passhash.NewSalt(r.scheme)
	}
	return s, changed || s != before, err
}

func parseStored(text string) stored {
	i := strings.LastIndex(text, saltMark)
	if i < 0 {
		return stored{password: text}
	}
	salt, ident, _ := strings.Cut(text[i+len(saltMark):], identMark)
	return stored{text[:i], salt, ident}
}

func (s stored) String() string {
	text := s.password
	if s.salt != "" {
		text += saltMark + s.salt
	}
	if s.ident != "" {
		text += identMark + s.ident
	}
	return text
}

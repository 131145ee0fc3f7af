package secrets

import (
	"crypto/sha256"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/playwarden/playwarden/host/internal/base/value"
)

// largestDocument is the size up to which a file is known whole and encoded too. Of a larger one only the lines are.
const largestDocument = 1 << 20

var (
	markup = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}`)
	// setting matches a line's value, and quoted a string that is no key, as most formats write them.
	setting = regexp.MustCompile(`^(?:- +)?(?:[^=:]*[=:]\s*)?(.*?)[,;]?$`)
	pair    = regexp.MustCompile(`=([^\s"',;]+)`)
	quoted  = regexp.MustCompile(`("(?:[^"\\]|\\.)*"|'[^']*')(\s*:)?`)
)

// AddVaulted adds each scalar of six characters or more in a raw value that came out of a vault. Of a template it adds
// the text around the markup. A nil Set ignores it.
func (s *Set) AddVaulted(v any) {
	if s == nil {
		return
	}
	switch v := v.(type) {
	case nil, bool, *value.Encrypted:
	case *value.Map:
		for _, item := range v.All() {
			s.AddVaulted(item)
		}
	case *value.List, value.Tuple:
		items, _ := value.Seq(v)
		for _, item := range items {
			s.AddVaulted(item)
		}
	case *value.Template:
		s.addPart(v.Text)
		for _, part := range markup.Split(v.Text, -1) {
			s.addPart(strings.TrimSpace(part))
		}
	case value.Bytes:
		s.addPart(string(v))
	default:
		s.addPart(value.Str(v))
	}
}

func (s *Set) addPart(text string) {
	if utf8.RuneCountInString(text) >= shortestPart {
		s.Add(text)
	}
}

// AddDocument adds a decrypted file of any format: the whole, each line, the text around a template's markup, and
// whatever looks like the value of a setting. A nil Set ignores it.
func (s *Set) AddDocument(data []byte) {
	if s == nil || s.knowsDocument(data) {
		return
	}
	text := string(data)
	switch {
	case len(text) > largestDocument && utf8.ValidString(text):
		s.addLines(text)
	case len(text) <= largestDocument:
		s.addPart(text)
		for line := range strings.Lines(markup.ReplaceAllString(text, "\n")) {
			s.addSetting(strings.TrimSpace(line))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.documents == nil {
		s.documents = map[[32]byte]bool{}
	}
	s.documents[sha256.Sum256(data)] = true
}

func (s *Set) knowsDocument(data []byte) bool {
	sum := sha256.Sum256(data)
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.documents[sum]
}

func (s *Set) addLines(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for line := range strings.Lines(text) {
		if len(strings.TrimSpace(line)) >= shortestPart {
			s.index.insert(line)
		}
	}
	s.used.Store(true)
}

func (s *Set) addSetting(line string) {
	s.addPart(line)
	if found := setting.FindStringSubmatch(line); found != nil {
		s.addPart(found[1])
	}
	for _, found := range pair.FindAllStringSubmatch(line, -1) {
		s.addPart(found[1])
	}
	for _, found := range quoted.FindAllStringSubmatch(line, -1) {
		if found[2] != "" {
			continue
		}
		s.addPart(found[1][1 : len(found[1])-1])
		if text, err := value.ParseJSON([]byte(found[1])); err == nil {
			s.AddVaulted(text)
		}
	}
}

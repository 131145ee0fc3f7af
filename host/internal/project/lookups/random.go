package lookups

import (
	cryptorand "crypto/rand"
	"encoding/base64"
	"errors"
	"math/rand/v2"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/pyrandom"
)

const (
	lowerCase   = "abcdefghijklmnopqrstuvwxyz"
	upperCase   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits      = "0123456789"
	punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	whiteSpace  = " \t\n\r\v\f"
)

// picker draws characters: as Python does if the call has a seed, and fit for secrets if not.
type picker struct {
	below  func(n int) int
	seeded bool
	picked []rune
	err    error
}

func (c *call) newPicker() *picker {
	if seed := c.text("seed", ""); c.options.Value("seed") != nil {
		random, err := pyrandom.New(seed)
		return &picker{below: random.Below, seeded: true, err: err}
	}
	var key [32]byte
	_, _ = cryptorand.Read(key[:]) // it never fails
	return &picker{below: rand.New(rand.NewChaCha8(key)).IntN}
}

func (p *picker) add(characters string, count int) {
	choices := []rune(characters)
	if count > 0 && len(choices) == 0 {
		p.err = errors.New("the options leave no characters to choose from")
	} else if count > maxItems {
		p.err = errTooMany
	}
	for i := 0; i < count && p.err == nil; i++ {
		p.picked = append(p.picked, choices[p.below(len(choices))])
	}
}

func (p *picker) shuffle() {
	for i := len(p.picked) - 1; i > 0; i-- {
		j := p.below(i + 1)
		p.picked[i], p.picked[j] = p.picked[j], p.picked[i]
	}
}

func randomString(c *call) ([]any, error) {
	p, characters := c.newPicker(), c.text("override_all", "")
	if characters == "" {
		characters = c.addRequired(p)
	}
	p.add(characters, c.number("length", 8)-len(p.picked))
	if !p.seeded {
		p.shuffle()
	}
	if c.flag("base64", false) {
		return []any{base64.StdEncoding.EncodeToString([]byte(string(p.picked)))}, p.err
	}
	return []any{string(p.picked)}, p.err
}

// addRequired draws the minimum of each class of characters, and returns those that the rest may be.
func (c *call) addRequired(p *picker) string {
	similar := ""
	if c.flag("ignore_similar_chars", false) {
		similar = c.text("similar_chars", "il1LoO0")
	}
	without := func(characters string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(similar, r) {
				return -1
			}
			return r
		}, characters)
	}
	classes := map[string]string{
		"numbers": without(digits), "lower": without(lowerCase), "upper": without(upperCase),
		"special": c.text("override_special", without(punctuation)),
	}
	for _, class := range []string{"numbers", "lower", "upper", "special"} {
		p.add(classes[class], c.number("min_"+strings.Replace(class, "numbers", "numeric", 1), 0))
	}
	var allowed strings.Builder
	for _, class := range []string{"upper", "lower", "numbers", "special"} {
		if c.flag(class, true) {
			allowed.WriteString(classes[class])
		}
	}
	return allowed.String()
}

package lookups

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/playwarden/playwarden/host/internal/base/pyformat"
	"github.com/playwarden/playwarden/host/internal/base/value"
)

// maxItems bounds what a lookup makes from nothing, so that a typing mistake does not fill the memory.
const maxItems = value.MaxItems

var (
	errTooMany      = fmt.Errorf("it would give more than %d items", maxItems)
	sequenceOptions = []string{"start", "end", "stride", "format", "count"}
	// shortSequence is [start-]end[/stride][:format]. Its groups are in the order of sequenceOptions.
	shortSequence = regexp.MustCompile(`^(?:(\w+)-)?(\w+)(?:/(\w+))?(?::(.+))?$`)
)

func sequence(c *call) ([]any, error) {
	if len(c.terms) == 0 && c.options.Len() > 0 {
		return c.count()
	}
	given := c.options
	return c.eachText(func(term string) ([]any, error) {
		c.options = given.Clone()
		if m := shortSequence.FindStringSubmatch(term); m != nil {
			for i, text := range m[1:] {
				if text != "" {
					c.options.Set(sequenceOptions[i], text)
				}
			}
		} else if rest, err := c.inlineOptions(term, sequenceOptions...); err != nil {
			return nil, err
		} else if rest != "" {
			return nil, fmt.Errorf("%q is neither name=value nor [start-]end[/stride][:format]", rest)
		}
		return c.count()
	})
}

func (c *call) count() ([]any, error) {
	start, end, stride, format := c.number("start", 1), c.number("end", 0), c.number("stride", 1), c.text("format", "%d")
	counted := c.options.Value("count") != nil
	if counted == (c.options.Value("end") != nil) {
		return nil, errors.New("it needs either end or count, and not both")
	}
	if counted {
		count := c.number("count", 0)
		if count == 0 {
			return nil, nil
		}
		// With a negative stride this gives more than count items, as it does in Ansible.
		end = start + count*stride - 1
	}
	switch {
	case stride == 0:
		return nil, nil
	case stride > 0 && end < start:
		return nil, fmt.Errorf("going down from %d to %d needs a negative stride", start, end)
	case stride < 0 && end > start:
		return nil, fmt.Errorf("going up from %d to %d needs a positive stride", start, end)
	case (float64(end)-float64(start))/float64(stride) >= maxItems || (end-start)/stride < 0:
		return nil, errTooMany
	}
	items := make([]any, (end-start)/stride+1)
	for i := range items {
		var err error
		if items[i], err = pyformat.Percent(format, start+i*stride); err != nil {
			return nil, fmt.Errorf("the format %q must take one number: %w", format, err)
		}
	}
	return items, nil
}

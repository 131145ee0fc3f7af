package lookups

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

var errNoKey = errors.New("it needs a key to look for")

func csvfile(c *call) ([]any, error) {
	if len(c.terms) == 0 {
		return nil, errNoKey
	}
	return c.eachText(func(term string) ([]any, error) {
		key, err := c.inlineOptions(term, "col", "default", "delimiter", "encoding", "file", "keycol")
		if err != nil {
			return nil, err
		}
		if key == "" {
			return nil, errNoKey
		}
		path, text, err := c.readEncoded(c.text("file", "ansible.csv"))
		if err != nil {
			return nil, err
		}
		cell, found, err := findCell(text, c.text("delimiter", "TAB"), key, c.number("keycol", 0), c.number("col", 1))
		switch fallback := c.options.Value("default"); {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", path, err)
		case found:
			return []any{cell}, nil
		case fallback != nil:
			return flatten([]any{fallback}), nil
		}
		return nil, nil
	})
}

func findCell(text, delimiter, key string, keyColumn, column int) (cell string, found bool, err error) {
	if delimiter == "TAB" || delimiter == `\t` {
		delimiter = "\t"
	}
	if len([]rune(delimiter)) != 1 {
		return "", false, fmt.Errorf("the delimiter must be one character or TAB, not %q", delimiter)
	}
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.LazyQuotes, r.FieldsPerRecord = []rune(delimiter)[0], true, -1
	for {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return "", false, nil
		} else if err != nil {
			return "", false, err
		}
		if cell, err = cellAt(r, row, keyColumn); err != nil {
			return "", false, err
		}
		if cell == key {
			cell, err = cellAt(r, row, column)
			return cell, true, err
		}
	}
}

// cellAt counts a negative column from the end.
func cellAt(r *csv.Reader, row []string, column int) (string, error) {
	if column < -len(row) || column >= len(row) {
		line, _ := r.FieldPos(0)
		return "", fmt.Errorf("line %d has no column %d, counting from 0", line, column)
	}
	return row[(column+len(row))%len(row)], nil
}

package lookups

import (
	"errors"
	"fmt"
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
	for rest := strings.TrimLeft(text, "\n"); rest != ""; rest = strings.TrimLeft(rest, "\n") {
		before := text[:len(text)-len(rest)]
		var row []string
		row, rest = cutRow(rest, delimiter)
		cell, err = cellAt(row, keyColumn)
		found = err == nil && cell == key
		if found {
			cell, err = cellAt(row, column)
		}
		if err != nil {
			return "", false, fmt.Errorf("line %d %w", strings.Count(before, "\n")+1, err)
		}
		if found {
			return cell, true, nil
		}
	}
	return "", false, nil
}

// cutRow splits off the first row as Python's csv does. There a quote counts only at the start of a cell, and text may
// follow the closing one, whereas encoding/csv would read on into the next rows.
func cutRow(text, delimiter string) (row []string, rest string) {
	for {
		var cell strings.Builder
		for quoted := false; strings.HasPrefix(text, `"`); quoted = true {
			if quoted { // two quotes in a row stand for one
				cell.WriteByte('"')
			}
			var inside string
			inside, text, _ = strings.Cut(text[1:], `"`)
			cell.WriteString(inside)
		}
		end := strings.IndexAny(text, delimiter+"\n")
		if end < 0 {
			return append(row, cell.String()+text), ""
		}
		row = append(row, cell.String()+text[:end])
		if text[end] == '\n' {
			return row, text[end+1:]
		}
		text = text[end+len(delimiter):]
	}
}

// cellAt counts a negative column from the end.
func cellAt(row []string, column int) (string, error) {
	if column < -len(row) || column >= len(row) {
		return "", fmt.Errorf("has no column %d, counting from 0", column)
	}
	return row[(column+len(row))%len(row)], nil
}

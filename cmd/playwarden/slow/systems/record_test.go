//go:build slow

package systems

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/playwarden/playwarden/internal/testing/testcmd"
)

const recordHint = "hint: run the case with -record /path/to/ansible-playbook"

// A recordedStep is one item of the file beside a case.
type recordedStep struct {
	Step   string `json:"step"`
	Answer answer `json:"answer"`
}

func (c *systemCase) answersPath() string { return strings.TrimSuffix(c.path, ".txtar") + ".json" }

func (c *systemCase) compares(s *step) bool { return !c.oursOnly && s.Expect != "setup" }

// identify names a step by its first key and a checksum of what it runs, so that a step which was edited or moved is
// never compared with the answer to another.
func (s *step) identify(earlier []*step) (string, error) {
	var task map[string]any
	if err := s.task.Decode(&task); err != nil {
		return "", err
	}
	delete(task, "name")
	if len(task) == 0 {
		return "", errors.New("the step has no task")
	}
	sum := sha256.Sum256(fmt.Append(nil, task, s.Verify, s.Expect, s.Check == "none", len(s.Assert) > 0))
	first := s.task.Content[0].Value
	if first == "name" {
		first = s.task.Content[2].Value
	}
	id := fmt.Sprintf("%s %x", first, sum[:4])
	for slices.ContainsFunc(earlier, func(other *step) bool { return other.id == id }) {
		id += " again"
	}
	return id, nil
}

func recordCase(t *testing.T, c *systemCase, reference *labHost) {
	outcomes, err := reference.play(t.Context(), c)
	if err != nil {
		t.Errorf("the reference, after %d steps: %v", len(outcomes), err)
		return
	}
	var steps []recordedStep
	for i, s := range c.steps {
		if c.compares(s) {
			steps = append(steps, recordedStep{s.id, s.answer(outcomes[i])})
		}
		if *showResults {
			t.Logf("line %d, the reference: %s", s.line, asJSON(outcomes[i]))
		}
	}
	if err := testcmd.WriteJSON(c.answersPath(), steps); err != nil {
		t.Error(err)
	}
}

// readAnswers returns the reference's answers by the steps' ids.
func (c *systemCase) readAnswers() (map[string]answer, error) {
	if c.oursOnly {
		return nil, nil
	}
	var steps []recordedStep
	if err := testcmd.ReadJSON(c.answersPath(), &steps); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, recordHint)
	}
	answers := map[string]answer{}
	for _, s := range steps {
		answers[s.Step] = s.Answer
	}
	return answers, nil
}

// placeholders stand for the times and random names in an answer's keys and strings.
var placeholders = []struct {
	pattern *regexp.Regexp
	text    string
}{
	{regexp.MustCompile(`\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~`), ".BACKUP~"},
	{regexp.MustCompile(`/tmp/crontab\w+`), "/tmp/crontabRANDOM"},
	{regexp.MustCompile(`\$y\$j9T\$[./\w$]+`), "HASH"},
	// The owner and the group of a file, where a package made them: their ids depend on the order of installation.
	{regexp.MustCompile(`^(\w \d+ )[1-57-9]\d\d:`), "${1}SYSTEM:"},
	{regexp.MustCompile(`^(\w \d+ \w+:)[1-57-9]\d\d\b`), "${1}SYSTEM"},
	{regexp.MustCompile(`/tmp/lab\d+`), "CONTROLLER"},
	{regexp.MustCompile(`,inode64`), ""}, // an option of tmpfs that only some kernels show
	// Midnight may have passed since the tests began.
	{today(0), "TODAY"},
	{today(1), "TODAY"},
}

// today matches the date so many days on, and its number as /etc/shadow counts.
func today(later int) *regexp.Regexp {
	day := time.Now().UTC().AddDate(0, 0, later)
	return regexp.MustCompile(fmt.Sprintf(`\b(%s|%d)\b`, day.Format(time.DateOnly), day.Unix()/(24*60*60)))
}

func normalise(a answer) answer {
	normal := answer{}
	for key, v := range a {
		if text, ok := v.(string); ok {
			v = withPlaceholders(text)
		}
		normal[withPlaceholders(key)] = v
	}
	return normal
}

func withPlaceholders(text string) string {
	for _, p := range placeholders {
		text = p.pattern.ReplaceAllString(text, p.text)
	}
	return text
}

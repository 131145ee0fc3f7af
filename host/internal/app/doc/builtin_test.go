package doc

import (
	"testing"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/filters"
	"github.com/playwarden/playwarden/host/internal/project/lookups"
	"github.com/playwarden/playwarden/host/internal/project/playbook"
	"github.com/playwarden/playwarden/host/internal/project/templar"
)

func TestEverythingBuiltInHasAPage(t *testing.T) {
	library := filters.New(filters.Options{})
	for kind, names := range map[string][]string{"filter": library.FilterNames(), "test": library.TestNames(), "lookup": lookups.New(lookups.Options{}).Names()} {
		for _, name := range names {
			if page := builtinPage(kind, name); page == nil || page.Text() == "" {
				t.Errorf("the %s %s has no page", kind, name)
			}
		}
	}
	places := playbook.KeywordPlaces()
	for name := range places {
		if keywordPage(name) == nil {
			t.Errorf("the keyword %s has no page", name)
		}
	}
	for _, entry := range keywordEntries() {
		if !value.Truth(keywordPage(entry.Name).Data.Value("applies_to")) {
			t.Errorf("%s is no keyword", entry.Name)
		}
	}
}

func TestExamplesGiveWhatTheySay(t *testing.T) {
	engine := templar.New(templar.Options{Library: filters.New(filters.Options{}), Lookups: lookups.New(lookups.Options{})})
	for _, kind := range []string{"filter", "test", "lookup"} {
		for _, f := range functions(kind) {
			if f.result == "" {
				continue
			}
			got, err := engine.For(nil).Resolve(value.Trust("{{ "+f.example+" }}", diag.Pos{}))
			if err != nil || value.Repr(got) != f.result {
				t.Errorf("%s gives %s (%v), not %s", f.example, value.Repr(got), err, f.result)
			}
		}
	}
}

package pyplugin

import (
	"context"

	"github.com/playwarden/playwarden/host/internal/base/diag"
	"github.com/playwarden/playwarden/host/internal/base/value"
	"github.com/playwarden/playwarden/host/internal/project/factcache"
)

// factStore implements factcache.Store. Nothing that it gives is a template.
type factStore struct {
	Plugin
	plugins *Plugins
}

// OpenCache starts the fact cache with a name, so that what is wrong with it is known before a run.
func (p *Plugins) OpenCache(name string) (factcache.Store, error) {
	f := p.find(Cache, name, func(string) bool { return false })
	if f.err != nil {
		return nil, f.err
	}
	if f.Path == "" {
		return nil, diag.Errorf(diag.Pos{}, "there is no fact cache %q", name).
			WithHint("set fact_caching to memory or jsonfile, or install the collection that has it")
	}
	if err := p.Refuse(f.Plugin); err != nil {
		return nil, err
	}
	store := factStore{f.Plugin, p}
	_, err := store.Load("localhost")
	return store, err
}

func (s factStore) ask(do string, given ...any) (any, error) {
	answer, err := s.plugins.cache.invoke(context.Background(), &call{wire: &wire{}}, s.Plugin, do, given...)
	if err != nil {
		return nil, failure(s.Plugin, err, diag.Pos{})
	}
	return answer, nil
}

func (s factStore) Load(host string) (*value.Map, error) {
	answer, err := s.ask("get", host)
	facts, _ := plain(answer).(*value.Map)
	return facts, err
}

func (s factStore) Save(host string, facts *value.Map) error {
	_, err := s.ask("set", host, plain(facts))
	return err
}

func (s factStore) Delete(host string) error {
	_, err := s.ask("delete", host)
	return err
}

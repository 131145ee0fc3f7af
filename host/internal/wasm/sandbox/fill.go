package sandbox

import (
	"context"
	"fmt"
)

// Fill compiles what the user's cache lacks of the sources, whose sums must be known. It returns the cache's folder.
func (s *Sandbox) Fill(ctx context.Context, sources []Source) (string, error) {
	c, err := openCache(s.cacheDir)
	if err != nil {
		return "", err
	}
	return c.dir, c.fill(ctx, sources)
}

// FillSystem is Fill for the system cache, which afterwards holds nothing else.
func (s *Sandbox) FillSystem(ctx context.Context, sources []Source) (string, error) {
	c, err := s.system.create()
	if err == nil {
		err = c.keepOnly(sources)
	}
	if err != nil {
		return "", err
	}
	for _, source := range sources {
		if _, err := s.system.entry(source.Sum); err != nil {
			c.entry(source.Sum).remove() // Runs would pass over it, however sound it is.
		}
	}
	return c.dir, c.fill(ctx, sources)
}

func (c *cache) fill(ctx context.Context, sources []Source) error {
	for _, source := range sources {
		entry := c.entry(source.Sum)
		e, err := entry.load()
		if err != nil {
			e, err = source.compileInto(ctx, entry)
		}
		if e != nil {
			_ = e.runtime.Close(ctx) // Nothing runs on it.
		}
		if err != nil {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
	}
	return nil
}

func (s Source) compileInto(ctx context.Context, entry *cacheEntry) (*executable, error) {
	code, binary, err := s.rewrite()
	if err != nil {
		return nil, err
	}
	return entry.fill(s.withWorkers(ctx), code, binary)
}

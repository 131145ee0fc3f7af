package sandbox

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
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

// fill works on several sources at once, since most are small and each waits for the disk.
func (c *cache) fill(ctx context.Context, sources []Source) error {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(piecesAtOnce)
	for _, source := range sources {
		workers.Go(func() error {
			if err := source.ensureIn(ctx, c.entry(source.Sum)); err != nil {
				return fmt.Errorf("%s: %w", source.Name, err)
			}
			return nil
		})
	}
	return workers.Wait()
}

func (s Source) ensureIn(ctx context.Context, entry *cacheEntry) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if e, err := entry.load(); err == nil {
		return e.runtime.Close(ctx)
	}
	code, binary, err := s.rewrite()
	if err != nil {
		return err
	}
	e, store, err := entry.fill(s.withWorkers(ctx), code, binary)
	if err != nil {
		return err
	}
	return errors.Join(store(), e.runtime.Close(ctx))
}

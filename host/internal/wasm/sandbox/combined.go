package sandbox

// A combined program has all the plugins of several others, its parts. Programs in Go are mostly the same runtime and
// libraries, so it takes far less time to compile than its parts together, and more than any one of them. A run that
// expects to use enough of the parts therefore starts their plugins from the combined program.

// Combine says that p has all the plugins of part. It must be called before part is used.
func (p *Program) Combine(part *Program) {
	p.partsMu.Lock()
	defer p.partsMu.Unlock()
	part.combined, p.parts = p, append(p.parts, part)
}

// standIn returns the program from which p's plugins start: p itself, or the one that combines it with others.
func (p *Program) standIn() *Program {
	combined := p.combined
	if combined == nil {
		return p
	}
	if chosen := p.chosen.Load(); chosen != nil {
		return chosen
	}
	p.expected.Store(true)
	if p.cached() != nil {
		p.chosen.Store(p)
		return p
	}
	combined.partsMu.Lock()
	defer combined.partsMu.Unlock()
	if combined.inUse || combined.isWorthCompiling() || combined.isWorthLoading() && combined.cached() != nil {
		combined.inUse = true
		p.chosen.CompareAndSwap(nil, combined)
	}
	p.chosen.CompareAndSwap(nil, p)
	return p.chosen.Load()
}

// isWorthLoading reports whether the parts that the run expects are larger together than the combined program. A run
// with fewer keeps to the parts even if it must compile them, since each later run then loads less.
func (p *Program) isWorthLoading() bool {
	return p.isSmallerThan(func(part *Program) bool { return part.expected.Load() })
}

// isWorthCompiling is isWorthLoading for the parts that would have to be compiled.
func (p *Program) isWorthCompiling() bool {
	return p.isSmallerThan(func(part *Program) bool {
		return part.expected.Load() && part.chosen.Load() == nil && part.cached() == nil
	})
}

func (p *Program) isSmallerThan(counts func(part *Program) bool) bool {
	total := 0
	for _, part := range p.parts {
		if counts(part) {
			total += part.source.Size
		}
	}
	return p.source.Size < total
}

// preload looks for the program in the cache, and failing that, for the combined one if that would be used.
func (p *Program) preload() {
	if p.cached() != nil || p.combined == nil {
		return
	}
	p.combined.partsMu.Lock()
	worthLoading := p.combined.isWorthLoading()
	p.combined.partsMu.Unlock()
	if worthLoading {
		p.combined.cached()
	}
}

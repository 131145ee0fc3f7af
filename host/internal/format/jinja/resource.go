package jinja

// Resource is something that a filter or a test holds on to while one template is rendered.
type Resource interface{ Close() }

// Hold returns the resource with this key in the rendering that gave a Func its Runtime. It is opened when it is first
// asked for, and closed when the rendering ends, so no other template meets it. The caller must call done after each use.
func Hold(runtime Runtime, key any, open func() (Resource, error)) (r Resource, done func(), err error) {
	s := runtime.(*state)
	if r = s.resources[key]; r != nil {
		return r, func() {}, nil
	}
	r, err = open()
	if err != nil {
		return nil, nil, err
	}
	if s.ended { // A macro has outlived its template.
		return r, r.Close, nil
	}
	if s.resources == nil {
		s.resources = map[any]Resource{}
	}
	s.resources[key] = r
	return r, func() {}, nil
}

func (s *state) end() {
	for _, r := range s.resources {
		r.Close()
	}
	s.resources, s.ended = nil, true
}

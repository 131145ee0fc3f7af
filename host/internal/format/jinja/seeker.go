package jinja

// Seeker is a Host that wants to know which of the controller's files a filter or a test looks for.
type Seeker interface {
	// NoteSought is told a path, and perhaps a pattern for the names in it.
	NoteSought(path, pattern string)
}

// NoteSought tells the Host that a Func is called for, if it is a Seeker.
func NoteSought(runtime Runtime, path, pattern string) {
	s, ok := runtime.(*state)
	if !ok {
		return
	}
	if seeker, ok := s.host.(Seeker); ok {
		seeker.NoteSought(path, pattern)
	}
}

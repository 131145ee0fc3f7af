package playbook

// KeywordPlaces returns each keyword with where it may stand, in ansible-doc's words.
func KeywordPlaces() map[string][]string {
	names := []string{"Play", "Role", "Block", "Task", "Handler"}
	all := map[string][]string{}
	for name, k := range keywords {
		for i, place := range []level{onPlay, onRole, onBlock, onTask, onTask | onHandler} {
			if k.places&place != 0 {
				all[name] = append(all[name], names[i])
			}
		}
	}
	return all
}

package secrets

import (
	"net/url"
	"strings"

	"github.com/playwarden/playwarden/host/internal/base/diag"
)

// AddLogins adds the credentials of each Authorization header in a value, and the "user:password" of each URL. The pair
// is the secret, and not the password alone, so that a password such as "guest" tears no holes in other text.
func (s *Set) AddLogins(v any) {
	walk(v, func(key string, v any) {
		text, _ := v.(string)
		if strings.EqualFold(key, "Authorization") || strings.EqualFold(key, "Proxy-Authorization") {
			// Without a scheme it may be a setting of that name, such as "enabled".
			_, credentials, _ := strings.Cut(text, " ")
			s.Add(credentials)
		}
		for from, to := range diag.Logins(text) {
			login := strings.Clone(text[from:to])
			s.Add(login)
			if decoded, err := url.PathUnescape(login); err == nil {
				s.Add(decoded)
			}
		}
	})
}

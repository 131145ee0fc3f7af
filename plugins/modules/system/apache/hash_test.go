package apache

import "testing"

// The hashes are libxcrypt's, and OpenSSL's for $apr1$.
func TestVerify(t *testing.T) {
	for _, c := range []struct{ password, hash string }{
		{"", "abmF1QH4PEr.E"},
		{"", "z.IQdT3z8AAOs"},
		{"", "$1$salt$UsdFqFVB.FsuinRDK5eE.."},
		{"", "$apr1$abcdefgh$L.PT565ESX4Tp2bqNs7Ie."},
		{"a", "abxxB7HlIeckU"},
		{"a", "z.FYdswNeWW7o"},
		{"a", "$1$salt$M17PcHxFIEt5v7SAsS4v60"},
		{"a", "$apr1$abcdefgh$G8IsPsylW5ROvIKsQMRG61"},
		{"secret", "abNANd1rDfiNc"},
		{"secret", "z.ioAAUG64766"},
		{"secret", "$1$salt$ez2vlPGdaLYkJam5pWs/Y1"},
		{"secret", "$5$salt$kpa26zwgX83BPSR8d7w93OIXbFt/d3UOTZaAu5vsTM6"},
		{"secret", "$6$rounds=1000$salt$HNxBeBnDfSfUrTj6KiLnmd7tGCvHEmcExh8kl/S0cZ5WrCciNZgfhbpkeFQ4JfkHX.8vPq45lY0iINnCx1Lkm."},
		{"secret", "$2y$04$abcdefghijklmnopqrstuu2r9OfJnfCsdneAXAGHnS4UpFFP8WIrW"},
		{"secret", "$apr1$abcdefgh$h9FWgUz3n9YxylKLlR5SQ/"},
		{"pä ss: a rather long one, of more than thirty-two bytes", "abZC/iMKnQr/o"},
		{"pä ss: a rather long one, of more than thirty-two bytes", "z.zYeW6CDS/72"},
		{"pä ss: a rather long one, of more than thirty-two bytes", "$1$salt$.3TiVHhe5390gp3fnOuCH."},
		{"pä ss: a rather long one, of more than thirty-two bytes", "$5$salt$.WON7XYWoFNrAjdSjzrtUKgpFnTYataEP4MPHZCaFr/"},
		{"pä ss: a rather long one, of more than thirty-two bytes", "$6$rounds=1000$salt$HQxzlTohHRvFCZoU7yg9.hf1I/4k0u2CaTIFWqwGRtXSeRoAre66q5kJNyRomxj20gYpFxP4VAlH/ljFARBA8/"},
		{"pä ss: a rather long one, of more than thirty-two bytes", "$2y$04$abcdefghijklmnopqrstuueZBbSXIvKv5lWsET2LRooVx38FQycV6"},
		{"pä ss: a rather long one, of more than thirty-two bytes", "$apr1$abcdefgh$ctMTfAbYjZ/qAK9nPszSX1"},
	} {
		if !verify(c.password, c.hash, "apr_md5_crypt") {
			t.Errorf("%q gives %s, not %s", c.password, hashLike(c.password, c.hash), c.hash)
		}
		if verify("x"+c.password, c.hash, "apr_md5_crypt") || verify(c.hash, c.hash, "apr_md5_crypt") {
			t.Errorf("%s accepts a wrong password", c.hash)
		}
	}
}

func TestNewHashVerifies(t *testing.T) {
	for _, scheme := range []string{"apr_md5_crypt", "md5_crypt", "bcrypt", "ldap_sha1", "des_crypt", "plaintext"} {
		hash, err := newHash("secret", scheme)
		if err != nil || !verify("secret", hash, scheme) || verify("other", hash, scheme) {
			t.Errorf("%s: %q, %v", scheme, hash, err)
		}
	}
}

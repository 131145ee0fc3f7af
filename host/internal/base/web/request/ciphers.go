package request

import (
	"crypto/tls"
	"slices"
	"strings"
)

// olderSuites are those that crypto/tls has and no longer offers, though OpenSSL does. Some appliances know no other.
var olderSuites = []uint16{
	tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256, tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256,
	tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
	tls.TLS_RSA_WITH_AES_128_CBC_SHA256, tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
}

func defaultSuites() (ids []uint16) {
	for _, suite := range tls.CipherSuites() {
		ids = append(ids, suite.ID)
	}
	return append(ids, olderSuites...)
}

// cipherSuites returns the suites to offer. As OpenSSL does, it passes over names that it does not know. known is
// false if it knows none, or if there is an expression such as HIGH or !aNULL, which only OpenSSL can judge.
func cipherSuites(given []string) (ids []uint16, known bool) {
	names := strings.FieldsFunc(strings.Join(given, ":"), func(r rune) bool { return r == ':' || r == ',' || r == ' ' })
	if len(names) == 0 {
		return defaultSuites(), true
	}
	all := append(tls.CipherSuites(), tls.InsecureCipherSuites()...)
	for _, name := range names {
		if !strings.HasPrefix(name, "TLS_") {
			if strings.ContainsAny(name, "!+@") || strings.IndexByte(name, '-') < 1 {
				return nil, false
			}
			name = standardName(name)
		}
		if i := slices.IndexFunc(all, func(suite *tls.CipherSuite) bool { return suite.Name == name }); i >= 0 {
			ids = append(ids, all[i].ID)
		}
	}
	return ids, len(ids) > 0
}

// standardName turns OpenSSL's name of a suite into IANA's.
func standardName(name string) string {
	exchange := "RSA"
	if parts := strings.SplitN(name, "-", 3); len(parts) == 3 && strings.HasSuffix(parts[0], "DHE") {
		exchange, name = parts[0]+"_"+parts[1], parts[2]
	}
	switch {
	case strings.HasPrefix(name, "CHACHA20"):
		name += "-SHA256"
	case !strings.Contains(name, "GCM"):
		name = strings.Replace(name, "-SHA", "-CBC-SHA", 1)
	}
	spelling := strings.NewReplacer("AES128", "AES_128", "AES256", "AES_256", "DES-CBC3", "3DES_EDE", "-", "_")
	return "TLS_" + exchange + "_WITH_" + spelling.Replace(name)
}

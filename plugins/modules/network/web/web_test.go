package web

import (
	"slices"
	"testing"
)

func TestListedDigest(t *testing.T) {
	for list, want := range map[string]string{
		"aa\n":                                   "aa",
		"aa  other\nbb  app.tgz\n":               "bb",
		"aa *app.tgz\r\n":                        "aa",
		"aa\t./app.tgz":                          "aa",
		"SHA256 (a) = aa\nSHA256 (app.tgz) = bb": "bb",
		"aa  my-app.tgz\nbb  app.tgz.sig\n":      "",
		"":                                       "",
	} {
		if got := listedDigest(list, "app.tgz"); got != want {
			t.Errorf("%q gave %q, want %q", list, got, want)
		}
	}
}

func TestCipherNames(t *testing.T) {
	got, err := cipherNames([]string{"ECDHE-RSA-AES128-SHA256:AES256-SHA", "ECDHE-ECDSA-CHACHA20-POLY1305"})
	want := []string{"TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256", "TLS_RSA_WITH_AES_256_CBC_SHA", "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	for _, expression := range []string{"HIGH", "!aNULL", "ECDH+AESGCM", "-AES256-SHA"} {
		if _, err := cipherNames([]string{expression}); err == nil {
			t.Errorf("%s was accepted", expression)
		}
	}
}

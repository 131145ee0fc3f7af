package charset

import "testing"

func TestRoundTrip(t *testing.T) {
	for _, test := range []struct{ name, text, data string }{
		{"", "é", "é"}, {"Latin-1", "é", "\xe9"}, {"windows-1252", "€", "\x80"}, {"gbk", "你", "\xc4\xe3"},
		{"utf_16", "a\uFFFD", "\xff\xfea\x00\xfd\xff"}, {"utf-8-sig", "a", "\xef\xbb\xbfa"}, {"US-ASCII", "a", "a"},
	} {
		c, err := Find(test.name)
		if err != nil {
			t.Fatal(err)
		}
		if data, err := c.Encode(test.text); err != nil || string(data) != test.data {
			t.Errorf("%s encodes %q as %q, %v", c, test.text, data, err)
		}
		if text, err := c.Decode([]byte(test.data)); err != nil || text != test.text {
			t.Errorf("%s decodes %q as %q, %v", c, test.data, text, err)
		}
	}
}

func TestNothingIsReplaced(t *testing.T) {
	for name, data := range map[string]string{"utf-8": "\xff", "ascii": "é", "cp1252": "\x81", "gbk": "\xc4", "utf-16": "a\n"} {
		c, _ := Find(name)
		if text, err := c.Decode([]byte(data)); err == nil {
			t.Errorf("%s decodes %q as %q", name, data, text)
		}
	}
	for _, name := range []string{"ascii", "latin1"} {
		c, _ := Find(name)
		if data, err := c.Encode("€"); err == nil {
			t.Errorf("%s encodes € as %q", name, data)
		}
	}
	if _, err := Find("klingon"); err == nil {
		t.Error("found an unknown encoding")
	}
}

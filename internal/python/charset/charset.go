// Package charset converts text to and from the encodings that Python's codec names stand for. It is strict: what
// cannot be converted faithfully is an error, never a replacement character.
package charset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Charset is an encoding. The zero value is UTF-8.
type Charset struct {
	name  string
	ascii bool
	codec encoding.Encoding // nil for UTF-8 and ASCII
}

// codecs is keyed by Python's names, in lower case and without punctuation.
var codecs = map[string]encoding.Encoding{
	"utf8sig": unicode.UTF8BOM,
	"utf16":   unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM),
	"utf16le": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"utf16be": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"utf32":   utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM),
	"utf32le": utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM),
	"utf32be": utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),

	"iso88591": charmap.ISO8859_1, "latin1": charmap.ISO8859_1, "latin": charmap.ISO8859_1, "l1": charmap.ISO8859_1,
	"iso88592": charmap.ISO8859_2, "latin2": charmap.ISO8859_2, "iso88593": charmap.ISO8859_3, "latin3": charmap.ISO8859_3,
	"iso88594": charmap.ISO8859_4, "latin4": charmap.ISO8859_4, "iso88595": charmap.ISO8859_5, "iso88596": charmap.ISO8859_6,
	"iso88597": charmap.ISO8859_7, "iso88598": charmap.ISO8859_8, "iso88599": charmap.ISO8859_9, "latin5": charmap.ISO8859_9,
	"iso885910": charmap.ISO8859_10, "iso885913": charmap.ISO8859_13, "iso885914": charmap.ISO8859_14,
	"iso885915": charmap.ISO8859_15, "latin9": charmap.ISO8859_15, "iso885916": charmap.ISO8859_16,

	"cp037": charmap.CodePage037, "cp437": charmap.CodePage437, "cp850": charmap.CodePage850, "cp852": charmap.CodePage852,
	"cp855": charmap.CodePage855, "cp858": charmap.CodePage858, "cp860": charmap.CodePage860, "cp862": charmap.CodePage862,
	"cp863": charmap.CodePage863, "cp865": charmap.CodePage865, "cp866": charmap.CodePage866, "cp874": charmap.Windows874,
	"cp1140": charmap.CodePage1140, "cp1250": charmap.Windows1250, "cp1251": charmap.Windows1251,
	"cp1252": charmap.Windows1252, "cp1253": charmap.Windows1253, "cp1254": charmap.Windows1254,
	"cp1255": charmap.Windows1255, "cp1256": charmap.Windows1256, "cp1257": charmap.Windows1257,
	"cp1258": charmap.Windows1258, "koi8r": charmap.KOI8R, "koi8u": charmap.KOI8U,
	"macroman": charmap.Macintosh, "maccyrillic": charmap.MacintoshCyrillic,

	"gbk": simplifiedchinese.GBK, "cp936": simplifiedchinese.GBK, "gb2312": simplifiedchinese.GBK,
	"gb18030": simplifiedchinese.GB18030, "big5": traditionalchinese.Big5, "cp950": traditionalchinese.Big5,
	"shiftjis": japanese.ShiftJIS, "sjis": japanese.ShiftJIS, "cp932": japanese.ShiftJIS, "eucjp": japanese.EUCJP,
	"iso2022jp": japanese.ISO2022JP, "euckr": korean.EUCKR, "cp949": korean.EUCKR,
}

// aliases holds Python's other names for the encodings that people use most.
var aliases = map[string]string{
	"": "utf8", "u8": "utf8", "utf": "utf8", "cp65001": "utf8", "u16": "utf16", "u32": "utf32",
	"usascii": "ascii", "us": "ascii", "646": "ascii", "iso646us": "ascii", "ansix3.41968": "ascii", "cp367": "ascii",
	"8859": "latin1", "iso8859": "latin1", "isoir100": "latin1", "cp819": "latin1", "charmap": "latin1",
	"l2": "latin2", "l3": "latin3", "l4": "latin4", "l5": "latin5", "l9": "latin9",
	"latin6": "iso885910", "latin7": "iso885913", "latin8": "iso885914", "latin10": "iso885916",
	"cyrillic": "iso88595", "arabic": "iso88596", "greek": "iso88597", "hebrew": "iso88598", "macintosh": "macroman",
	"ms932": "cp932", "mskanji": "cp932", "ms936": "cp936", "ms949": "cp949", "ms950": "cp950", "ujis": "eucjp", "euccn": "gb2312",
}

// Key returns an encoding's name in lower case and without punctuation.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_ ", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// Find returns the encoding of this name. An empty name is UTF-8.
func Find(name string) (Charset, error) {
	key := Key(name)
	for _, vendor := range []string{"windows", "ibm"} {
		if number, found := strings.CutPrefix(key, vendor); found {
			key = "cp" + number
		}
	}
	key = cmp.Or(aliases[key], key)
	if codecs["cp"+key] != nil { // a code page's number is a name too
		key = "cp" + key
	}
	switch codec := codecs[key]; {
	case key == "utf8":
		return Charset{name: name}, nil
	case key == "ascii":
		return Charset{name: name, ascii: true}, nil
	case codec != nil:
		return Charset{name: name, codec: codec}, nil
	}
	return Charset{}, errors.New("unknown encoding: " + name)
}

func (c Charset) String() string {
	if c.name == "" {
		return "utf-8"
	}
	return c.name
}

// IsUTF8 reports whether c is UTF-8, by whichever name.
func (c Charset) IsUTF8() bool { return c.codec == nil && !c.ascii }

// IsASCII reports whether c is ASCII, by whichever name.
func (c Charset) IsASCII() bool { return c.ascii }

// Table returns the character of each of the 256 bytes, with U+FFFD for one that has none. It is empty for an encoding in
// which a character may take several bytes.
func (c Charset) Table() string {
	single, isSingle := c.codec.(*charmap.Charmap)
	var table []rune
	for i := 0; i < 256 && (isSingle || c.ascii); i++ {
		switch {
		case isSingle:
			table = append(table, single.DecodeByte(byte(i)))
		case i < utf8.RuneSelf:
			table = append(table, rune(i))
		default:
			table = append(table, utf8.RuneError)
		}
	}
	return string(table)
}

// Decode returns the text that data encodes.
func (c Charset) Decode(data []byte) (string, error) {
	if c.codec == nil || len(data) == 0 {
		if text := string(data); utf8.Valid(data) && c.fits(text) {
			return text, nil
		}
	} else if text, err := c.codec.NewDecoder().Bytes(data); err == nil && c.faithful(text, data) {
		return string(text), nil
	}
	return "", fmt.Errorf("the content is not valid %s", c)
}

// DecodeLossy is Decode for those who ask for U+FFFD in the place of what is not valid.
func (c Charset) DecodeLossy(data []byte) (string, error) {
	codec := c.codec
	if codec == nil {
		codec = unicode.UTF8
	}
	text, err := codec.NewDecoder().Bytes(data)
	return string(text), err
}

// faithful tells a replacement character that was in the data from one that a decoder made up.
func (c Charset) faithful(text, data []byte) bool {
	if !bytes.Contains(text, []byte("\uFFFD")) {
		return true
	}
	again, err := c.codec.NewEncoder().Bytes(text)
	return err == nil && bytes.Equal(again, data)
}

// Encode returns the encoding of text.
func (c Charset) Encode(text string) ([]byte, error) {
	if c.codec == nil {
		if c.fits(text) {
			return []byte(text), nil
		}
	} else if data, err := c.codec.NewEncoder().Bytes([]byte(text)); err == nil {
		return data, nil
	}
	return nil, fmt.Errorf("the text has a character that %s cannot hold", c)
}

func (c Charset) fits(text string) bool {
	return !c.ascii || !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

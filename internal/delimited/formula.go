package delimited

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// formulaSigns start a formula in a spreadsheet. Excel also takes their
// full-width forms.
const formulaSigns = "=+-@\t\r＝＋－＠"

// needsGuard reports whether the writer puts an apostrophe before s. It looks
// past apostrophes, so that text which only seems guarded also comes back as it
// was. A signed number is no formula.
func needsGuard(s string) bool {
	for s != "" && (s[0] == '\'' || s[0] == ' ') {
		s = s[1:]
	}
	if s == "" || s[0] > '@' && s[0] < utf8.RuneSelf || isDigit(s[0]) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(s)
	if !strings.ContainsRune(formulaSigns, first) {
		return false
	}
	if strings.Trim(s, "+-.0123456789eE") != "" {
		return true
	}
	_, err := strconv.ParseFloat(s, 64)
	return err != nil
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// unguard takes off an apostrophe that the writer would have put there.
func unguard(s string) string {
	if strings.HasPrefix(s, "'") && needsGuard(s) {
		return s[1:]
	}
	return s
}

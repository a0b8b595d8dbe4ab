package config

import (
	"fmt"
	"regexp"
)

// quoted matches a TOML string or comment, closed or not.
var quoted = regexp.MustCompile(`"""(?s:\\.|.)*?(?:"{3,5}|$)|'''(?s:.)*?(?:'{3,5}|$)|"(?:\\.|[^"\n])*"?|'[^'\n]*'?|#.*`)

// checkSize refuses a text that is too long or nests too deep. It comes before
// the TOML decoder, whose time and memory grow with the square of the depth.
func checkSize(text []byte) error {
	if len(text) > MaxBytes {
		return fmt.Errorf("a config may hold at most %d MiB", MaxBytes>>20)
	}
	brackets, dots := 0, 0
	for _, char := range quoted.ReplaceAllLiteral(text, nil) {
		switch char {
		case '[', '{':
			brackets++
		case ']', '}':
			brackets--
		case '.':
			dots++
		case '=', ',', '\n':
			dots = 0
		}
		if max(brackets, dots) > MaxNesting {
			return fmt.Errorf("lists, tables and dotted keys may nest at most %d deep", MaxNesting)
		}
	}
	return nil
}

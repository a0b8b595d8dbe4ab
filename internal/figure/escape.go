package figure

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// texSymbols spells characters for pdflatex with no package, under the OT1 and
// the T1 font encoding alike.
var texSymbols = func() map[rune]string {
	symbols := map[rune]string{'\u00a0': "~"}
	add := func(format, pairs string) {
		for pair := range strings.FieldsSeq(pairs) {
			r := []rune(pair)
			symbols[r[0]] = fmt.Sprintf(format, string(r[1:]))
		}
	}
	// Braces keep these from a ligature, and from the \\ or rule before them.
	add("{%s}", `[[ ]] ** '' –-- —--- ’' ”'' οo ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΧX`+" `` ‘` “``")
	add(`{\%s}`, `## $$ %% && __ {{ }} \textbackslash <textless >textgreater |textbar ~textasciitilde ^textasciicircum
		ßss æae ÆAE œoe ŒOE øo ØO łl ŁL ıi §S ¶P †dag ‡ddag …dots ©copyright £pounds €texteuro ¥textyen ®textregistered
		™texttrademark ‰textperthousand ¡textexclamdown ¿textquestiondown ½textonehalf ¼textonequarter ¾textthreequarters
		"ttfamily\char34`)
	add(`{\fontencoding{T1}\selectfont\%s}`, `ðdh ÐDH þth ÞTH đdj ĐDJ ŋng ŊNG «guillemotleft »guillemotright „quotedblbase`)
	add(`$\%s$`, `αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu µmu νnu
		ξxi πpi ρrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma
		ΥUpsilon ΦPhi ΨPsi ΩOmega ±pm ∓mp ×times ÷div ·cdot •bullet ≤leq ≥geq ≠neq ≈approx ∼sim ≡equiv ∝propto ∞infty ∈in
		→rightarrow ←leftarrow ↔leftrightarrow ↑uparrow ↓downarrow √surd ∑sum ∂partial ∇nabla ℓell ∩cap ∪cup ¬neg ‖|`)
	add(`$%s$`, `−- °^\circ ′' ⁰^0 ¹^1 ²^2 ³^3 ⁴^4 ⁵^5 ⁶^6 ⁷^7 ⁸^8 ⁹^9 ⁻^- ₀_0 ₁_1 ₂_2 ₃_3 ₄_4 ₅_5 ₆_6 ₇_7 ₈_8 ₉_9`)
	return symbols
}()

// texAccents has the command for each combining mark.
var texAccents = map[rune]string{0x300: "`", 0x301: "'", 0x302: "^", 0x303: "~", 0x304: "=", 0x306: "u", 0x307: ".",
	0x308: `"`, 0x30A: "r", 0x30B: "H", 0x30C: "v", 0x323: "d", 0x326: "textcommabelow", 0x327: "c", 0x331: "b",
	0x328: "k"}

// escapeTeX returns ASCII that pdflatex sets as the text s. A character that it
// has no glyph for becomes its code point.
func escapeTeX(s string) string {
	var b strings.Builder
	text := []rune(Plain(s))
	for i, r := range text {
		symbol, known := texSymbols[r]
		switch {
		case known:
			b.WriteString(symbol)
		case r == '-' && (i == 0 || text[i-1] == ' ') && i+1 < len(text) && unicode.IsDigit(text[i+1]):
			b.WriteString("$-$")
		case (r == '-' || r == ',') && i > 0 && text[i-1] == r:
			b.WriteString("{}" + string(r))
		case r <= unicode.MaxASCII:
			b.WriteRune(r)
		default:
			b.WriteString(accented(r))
		}
	}
	return b.String()
}

// accented spells a letter with accents.
func accented(r rune) string {
	unknown := fmt.Sprintf(`\texttt{[U+%04X]}`, r)
	parts := []rune(norm.NFD.String(string(r)))
	letter, known := texSymbols[parts[0]]
	if parts[0] <= unicode.MaxASCII {
		letter, known = string(parts[0]), true
	}
	if !known {
		return unknown
	}
	for _, mark := range parts[1:] {
		command, known := texAccents[mark]
		switch {
		case !known:
			return unknown
		case command == "k": // OT1 has no ogonek
			letter = `{\fontencoding{T1}\selectfont\k{` + letter + "}}"
		case letter[0] == '$' && command == "'": // a Greek letter is mathematics
			letter = `$\acute{` + strings.Trim(letter, "$") + "}$"
		default:
			letter = `\` + command + "{" + letter + "}"
		}
	}
	return letter
}

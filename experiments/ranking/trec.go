package ranking

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"net/url"
	"strings"
	"unicode"
)

// WriteRun writes each query's ranked documents, the best first, as a TREC run
// named tag. trec_eval ignores the ranks and sorts by score, so the scores
// written are not the method's, which may tie: they count down to 1.
func WriteRun(w io.Writer, tag string, lists iter.Seq2[string, []string]) error {
	out := bufio.NewWriter(w)
	for query, documents := range lists {
		for rank, document := range documents {
			fmt.Fprintln(out, field(query), "Q0", field(document), rank+1, len(documents)-rank, field(tag))
		}
	}
	return out.Flush()
}

// WriteQrels writes each query's relevant documents as TREC judgments.
func WriteQrels(w io.Writer, relevant iter.Seq2[string, []string]) error {
	out := bufio.NewWriter(w)
	for query, documents := range relevant {
		for _, document := range documents {
			fmt.Fprintln(out, field(query), 0, field(document), 1)
		}
	}
	return out.Flush()
}

// field makes an id one field of a line. Blanks, control characters, the # that
// starts a comment and % itself are percent-encoded as in a URL, so different
// ids stay different. An empty id becomes a lone %.
func field(id string) string {
	if id == "" {
		return "%"
	}
	var encoded strings.Builder
	for character := range strings.SplitSeq(id, "") {
		if strings.ContainsFunc(character, needsEncoding) {
			character = url.PathEscape(character)
		}
		encoded.WriteString(character)
	}
	return encoded.String()
}

func needsEncoding(r rune) bool {
	return r == '%' || r == '#' || unicode.IsSpace(r) || unicode.IsControl(r)
}

package dataset

import (
	"strings"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// The limits on one file, which docs/limits.md states.
const (
	maxIDs     = 20_000_000  // distinct users, items, images or queries
	maxEntries = 250_000_000 // ratings, memberships, features or rows of a trace
)

// checkLimit fails if the file has more of something than is allowed.
func checkLimit(r *delimited.Reader, n, limit int, noun string) {
	if n > limit {
		failLimit(r, limit, noun)
	}
}

// failLimit stands apart so that checkLimit is inlined.
func failLimit(r *delimited.Reader, limit int, noun string) {
	r.Fail(-1, "more than the limit of %s", delimited.Count(limit, noun))
}

// Format holds what a user has said about a file. The zero value suits most.
type Format struct {
	// Columns gives columns their roles, as "user=uid,rating=3". A column is a name,
	// or a position from 1. A role that takes several joins them, as in "a+c..f", and
	// "none" says that no column has the role.
	Columns string
	// Encoding names the encoding of text, such as "latin1". The default is UTF-8.
	Encoding string
}

// The flags that set Format.Columns, for messages.
const (
	columnsFlag      = "--columns"
	traceColumnsFlag = "--trace-columns"
)

func (f Format) options(flag string, roles ...delimited.Column) delimited.Options {
	return delimited.Options{Encoding: f.Encoding, Columns: f.Columns, Flag: flag, Roles: roles}
}

// The columns of users' files, by the names that public data sets give them.
var (
	userColumn = delimited.Column{"user", "uid", "customer", "reviewer", "rater", "respondent", "participant", "visitor", "responseid"}
	itemColumn = delimited.Column{"item", "iid", "movie", "product", "joke", "book", "anime", "isbn", "asin", "parentasin",
		"film", "song", "track", "album", "artist", "game", "restaurant", "business", "placeid", "image"}
	ratingColumn     = delimited.Column{"rating", "bookrating", "starrating", "score", "star", "overall", "value"}
	imageColumn      = delimited.Column{"image", "photo", "picture", "img", "file", "item"}
	classColumn      = delimited.Column{"class", "propertyclass", "property"}
	valueColumn      = delimited.Column{"value", "membership", "degree", "grade", "rating", "score"}
	termColumn       = delimited.Column{"term", "word"}
	evaluatorColumn  = delimited.Column{"evaluator", "trustee"}
	confidenceColumn = delimited.Column{"confidence", "trust", "value"}
	databaseColumn   = delimited.Column{"database", "db"}
	conceptColumn    = delimited.Column{"concept", "label", "category", "class"}
	queryColumn      = delimited.Column{"query", "qid", "session"}
	freqColumn       = delimited.Column{"freq", "frequency", "count"}
	relevanceColumn  = delimited.Column{"relevance", "relevant", "rel", "judgment", "judgement", "marked", "clicked", "click", "grade"}
	timeColumn       = delimited.Column{"time", "timestamp", "unixreviewtime", "date", "datetime"}
	featureColumn    = delimited.Column{"feature"}

	// rowsOfItems are further names which, above the rows' ids, say that these are
	// not users.
	rowsOfItems = delimited.Column{"title", "photo", "place", "question"}
)

// firstIDs returns the column that holds the rows' ids if none is named for them:
// the first, unless that numbers the rows as pandas does and ids follow it.
func firstIDs(r *delimited.Reader) int {
	if len(r.Names) < 2 || r.Names[0] != "" {
		return 0
	}
	looksLikeIDs := !r.Any(0, 0, delimited.IsText) && r.AllText(0, 1) && r.Unique(0, 1) && databaseColumn.In(r.Names) != 1
	if looksLikeIDs || delimited.ID.In(r.Names) == 1 {
		return 1
	}
	return 0
}

// checkNames fails if one of the columns has no name, or two have the same.
func checkNames(r *delimited.Reader, cols []int) {
	seen := map[string]int{}
	for _, col := range cols {
		name := strings.ToLower(r.Names[col])
		if other, ok := seen[name]; ok {
			r.Fail(col, "column %d has the same name", other+1)
		} else if name == "" {
			r.Fail(col, "the column has no name")
		}
		seen[name] = col
	}
}

package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// document is a TOML file with the command line's overrides applied.
type document struct {
	source string
	dir    string            // paths in the file are relative to it
	order  []string          // every key's dotted name in lower case, in the order given
	sets   []string          // the dotted names that --set gave
	typed  map[string]string // the text of each --set whose value TOML reads as something else
	err    error

	format1 bool // see LoadFormat1
}

// parse decodes text and returns its top table.
func parse(source, dir string, text []byte) (*node, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), text)
	if len(text) <= MaxBytes { // a longer one was cut short, and must not pass for whole once decoded
		text = decoded
	}
	if err = cmp.Or(checkSize(text), err); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	root := &node{doc: &document{source: source, dir: dir, typed: map[string]string{}}, values: map[string]any{}}
	meta, err := toml.Decode(string(text), &root.values)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, fmt.Errorf("%s:%d: not valid TOML: %s", source, syntax.Position.Line, syntax.Message)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	if len(meta.Keys()) > MaxKeys {
		return nil, fmt.Errorf("%s: a config may hold at most %d keys", source, MaxKeys)
	}
	for _, key := range meta.Keys() {
		root.doc.order = append(root.doc.order, strings.ToLower(strings.Join(key, ".")))
	}
	return root, nil
}

// override applies one --set argument. A number in the key picks one of an
// array of tables, counting from 1.
func (n *node) override(argument string) error {
	_, text, ok := strings.Cut(argument, "=")
	name := setName(argument)
	if !ok || name == "" {
		return fmt.Errorf("--set %s: expected key=value, as in --set data.missing=0.5", argument)
	}
	if !utf8.ValidString(argument) {
		return fmt.Errorf("--set %.80q: a config holds UTF-8 text only", argument)
	}
	if err := checkSize([]byte(argument)); err != nil {
		return fmt.Errorf("--set %.80s: %w", name, err)
	}
	// Every run has a first figure, written or not, and figure.KEY means that one.
	if rest, ok := strings.CutPrefix(strings.ToLower(name), "figure."); ok {
		if !n.has("figure") {
			n.values["figure"] = []any{map[string]any{}}
		}
		if strings.TrimLeft(rest, "0123456789") == rest {
			name = "figure.1." + rest
		}
	}
	n.doc.sets = append(n.doc.sets, strings.ToLower(name))
	n.doc.order = append(n.doc.order, strings.ToLower(name))

	value := argumentValue(text)
	maps.DeleteFunc(n.doc.typed, func(earlier, _ string) bool { return strings.HasPrefix(earlier+".", strings.ToLower(name)+".") })
	if _, isText := value.(string); !isText {
		n.doc.typed[strings.ToLower(name)] = text
	}

	steps, table := strings.Split(name, "."), n
	if len(steps) > 3 && strings.EqualFold(steps[0], "sweep") && strings.EqualFold(steps[1], "method") {
		sweep := n.table("sweep").keptCase() // method.NAME.KEY is one key, however the file spelled it
		n.remove("sweep")
		n.values["sweep"] = sweep.values
		steps, table = []string{strings.Join(steps[1:], ".")}, sweep
	}
	for len(steps) > 1 {
		// Below the top, data.missing is one key, however the file spelled it.
		if table != n && isSection(steps[0]) && len(steps) == 2 {
			section, _ := table.get(steps[0])
			inner, _ := section.(map[string]any)
			(&node{values: inner}).remove(steps[1])
			steps = []string{strings.Join(steps, ".")}
			break
		}
		if at, err := strconv.Atoi(steps[1]); err == nil && table == n && len(steps) > 2 {
			all := table.tables(steps[0])
			if at < 1 || at > len(all) {
				return fmt.Errorf("--set %s: %s has %d [[%s]] tables", name, n.doc.source, len(all), steps[0])
			}
			table, steps = all[at-1], steps[2:]
		} else {
			if !table.has(steps[0]) {
				table.values[steps[0]] = map[string]any{}
			}
			table, steps = table.table(steps[0]), steps[1:]
		}
		if n.failed() {
			return n.doc.err
		}
	}
	table.remove(steps[0])
	table.values[steps[0]] = value
	return nil
}

// setName returns the dotted name that an argument of --set gives.
func setName(argument string) string {
	name, _, _ := strings.Cut(argument, "=")
	return strings.NewReplacer(`"`, "", "'", "").Replace(strings.TrimSpace(name))
}

func (n *node) remove(key string) {
	for written := range n.values {
		if strings.EqualFold(written, key) {
			delete(n.values, written)
		}
	}
}

// argumentValue reads a TOML value, or else takes the text as it is.
func argumentValue(text string) any {
	var decoded map[string]any
	if _, err := toml.Decode("v = "+text, &decoded); err == nil && len(decoded) == 1 {
		if _, isDate := decoded["v"].(time.Time); !isDate {
			return decoded["v"]
		}
	}
	// A shell strips the quotes from ["a","b"].
	if inner, ok := strings.CutPrefix(text, "["); ok && strings.HasSuffix(inner, "]") && !strings.ContainsAny(inner, `["'`) {
		var list []any
		for item := range strings.SplitSeq(strings.TrimSuffix(inner, "]"), ",") {
			list = append(list, argumentValue(strings.TrimSpace(item)))
		}
		return list
	}
	return text
}

// lastSet returns the number, from 1, of the last --set that gave the dotted name
// or a table that holds it, and 0 if none did.
func (d *document) lastSet(name string) int {
	name = strings.ToLower(name) + "."
	for i, set := range slices.Backward(d.sets) {
		if strings.HasPrefix(name, set+".") {
			return i + 1
		}
	}
	return 0
}

// overridden reports whether --set gave the dotted name, or a table that holds it.
func (d *document) overridden(name string) bool { return d.lastSet(name) > 0 }

// changes reports whether --set gave anything within the named table.
func (d *document) changes(table string) bool {
	return slices.ContainsFunc(d.sets, func(set string) bool { return strings.HasPrefix(set+".", table+".") })
}

// resolve makes a path absolute. One in the file is relative to the file, and
// one on the command line to the working directory.
func (n *node) resolve(key, path string) string {
	if path == "" {
		return ""
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	if !filepath.IsAbs(path) && !n.doc.overridden(n.path+key) {
		path = filepath.Join(RealPath(n.doc.dir), path)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(RealPath("."), path)
	}
	return filepath.Clean(path)
}

// RealPath returns the absolute path of a folder without symbolic links, so
// that ".." from it leads where the operating system would go.
func RealPath(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	if parent := filepath.Dir(dir); parent != dir { // the folder is yet to be made
		return filepath.Join(RealPath(parent), filepath.Base(dir))
	}
	return dir
}

// Relative returns an absolute path as a config in dir would spell it.
func Relative(dir, path string) string {
	if relative, err := filepath.Rel(RealPath(dir), path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// sortAsGiven puts the keys of the table with that prefix in the order in which
// the file, and then the command line, gave them.
func (d *document) sortAsGiven(prefix string, keys []string) {
	place := map[string]int{}
	for _, key := range keys {
		name := prefix + strings.ToLower(key)
		place[key] = slices.IndexFunc(d.order, func(given string) bool { return strings.HasPrefix(given+".", name+".") })
	}
	slices.SortStableFunc(keys, func(a, b string) int { return place[a] - place[b] })
}

package config

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// Figure is one [[figure]] table. Tables that share a name are drawn as panels
// of one figure. What is left empty is chosen from the results.
type Figure struct {
	Kind FigureKind

	// These hold for the whole figure; the first table to give one decides.
	Name, Title, Caption, Note string
	Width, PanelHeight         float64 // in points
	Columns                    int

	X              Dimension   // unless it has no name
	XMetric        []int       // in place of X; at most one
	Y              []int       // indices into Study.Metrics
	Series, Panel  []Dimension // a heat map has one series: the dimension up its side
	Where          Where
	XScale, YScale Scale
	YRange         [2]float64 // {0, 0} fits the data

	XLabel, YLabel, PanelTitle string
	// Labels replaces texts. Its keys are the names, in lower case, of methods,
	// metrics and dimensions, or a dimension and a value, as in "cluster=all".
	Labels map[string]string

	// These are for a table.
	Decimals  int // or study.Auto
	Intervals bool
}

// FigureKind says what a [[figure]] table makes. A default figure has none, and is drawn as KindLines.
type FigureKind string

// The kinds.
const (
	KindLines   FigureKind = "lines"
	KindHeatMap FigureKind = "heatmap"
	KindTable   FigureKind = "table"
)

// figureKeys lists the keys that each kind takes.
var figureKeys = map[FigureKind]string{
	KindLines:   "title panel_height columns series panel scale x_scale y_range x_label y_label panel_title",
	KindHeatMap: "title panel_height columns metric panel scale range x_label y_label panel_title",
	KindTable:   "decimals intervals",
}

// Scale is the spacing of an axis. The empty one is chosen from the values.
type Scale string

// The scales.
const (
	Linear Scale = "linear"
	Log    Scale = "log"
)

// The named widths of a figure, in points: 84 mm and 174 mm, which fit the
// column and the text block of the ACM, IEEE and Springer two-column styles.
const (
	ColumnWidth = 84 * millimetre
	TextWidth   = 174 * millimetre

	millimetre = 72 / 25.4
)

const (
	maxFigures = 100  // [[figure]] tables in a config
	maxCaption = 2000 // characters
	maxLabel   = 200
)

var (
	fileName   = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]*$`)
	deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`) // not files, on Windows
	length     = regexp.MustCompile(`^(\d+\.?\d*) *(mm|cm|in|pt)$`)
)

func (c *Config) decodeFigure(n *node) Figure {
	kind := KindLines
	n.bind(study.Choice(&kind, "kind", "", KindLines, KindHeatMap, KindTable))
	n.only(strings.Fields("kind name caption note width x y where labels " + figureKeys[kind])...)
	if len(c.Figures) == maxFigures {
		n.fail("", "a config may have at most %d [[figure]] tables", maxFigures)
	}
	f := Figure{Kind: kind, Decimals: study.Auto, Where: c.decodeWhere(n.table("where")), Labels: c.decodeLabels(n.table("labels").dotted())}
	n.text("name", &f.Name)
	if n.has("name") && (!fileName.MatchString(f.Name) || len([]rune(f.Name)) > 50 || deviceName.MatchString(f.Name)) {
		n.fail("name", "%q cannot name files; use up to 50 letters, digits, dots, dashes and underscores, starting with a letter or digit", f.Name)
	}
	f.Title, f.Caption, f.Note = n.prose("title", maxLabel), n.prose("caption", maxCaption), n.prose("note", maxCaption)
	f.XLabel, f.YLabel, f.PanelTitle = n.prose("x_label", maxLabel), n.prose("y_label", maxLabel), n.prose("panel_title", maxLabel)
	f.Width, f.PanelHeight = n.length("width", ParseWidth), n.length("panel_height", parseHeight)
	n.bind(study.Int(&f.Columns, "columns", 1, 6, ""))
	f.XScale, f.YScale = n.scale("x_scale"), n.scale("scale")
	rangeKey := "y_range"
	if kind == KindHeatMap {
		rangeKey = "range"
	}
	n.bind(study.Interval(&f.YRange, rangeKey, ""))
	if f.YScale == Log && f.YRange != [2]float64{} && f.YRange[0] <= 0 {
		n.fail(rangeKey, `starts at %g, which scale = "log" cannot show; start above 0`, f.YRange[0])
	} else if max(-f.YRange[0], f.YRange[1]) > 1e100 {
		n.fail(rangeKey, "the ends must lie between -1e100 and 1e100")
	}
	c.decodePlacement(n, &f)
	switch kind {
	case KindHeatMap:
		c.completeHeatMap(n, &f)
	case KindTable:
		completeTable(n, &f)
	}
	return f
}

// completeHeatMap gives a heat map the first swept keys that it lacks for x and y.
func (c *Config) completeHeatMap(n *node, f *Figure) {
	free := slices.DeleteFunc(c.Dimensions(), func(d Dimension) bool {
		return d.Sweep < 0 || d.Name == DatasetKey || len(c.Places(f.Where, d)) < 2 || d == f.X || slices.Contains(f.Series, d) || slices.Contains(f.Panel, d)
	})
	if f.X.Name == "" && len(free) > 0 {
		f.X, free = free[0], free[1:]
	}
	if f.Series == nil && len(free) > 0 {
		f.Series = free[:1]
	}
	if f.X.Name == "" || len(f.Series) != 1 {
		n.fail("kind", "a heat map needs one dimension for x and one for y; sweep two keys, or name method or an axis")
	}
}

func completeTable(n *node, f *Figure) {
	n.bind(study.Int(&f.Decimals, "decimals", 0, 12, "").OrAuto())
	if raw, given := n.get("intervals"); given {
		shown, isBool := raw.(bool)
		f.Intervals = shown
		if !isBool {
			n.fail("intervals", "%s is not allowed; expected true or false", literal(raw))
		}
	}
	if f.X.Name != "" && f.X.IsMethod() {
		n.fail("x", "the methods are the rows of a table; name a swept key or an axis to run across its top")
	}
	if name := strings.ToLower(f.Name); name == "report" || name == "index" {
		n.fail("name", "a table of this name would replace %s.html; give it another", name)
	}
}

// decodePlacement reads x, y, series and panel.
func (c *Config) decodePlacement(n *node, f *Figure) {
	placed := map[string]string{}
	take := func(key, name string) {
		if other, twice := placed[strings.ToLower(name)]; twice {
			n.fail(key, "%q is given under %s already; it can have one place only", name, other)
		}
		placed[strings.ToLower(name)] = key
	}
	each := func(key string, do func(name string)) {
		var given []string
		n.texts(key, &given)
		for _, name := range given {
			take(key, name)
			do(name)
		}
	}

	var x string
	allowed := slices.Concat(names(c.Dimensions(), func(d Dimension) string { return d.Name }),
		names(c.Study.Metrics, func(m study.MetricInfo) string { return m.Name }))
	n.text("x", &x)
	switch {
	case !n.has("x"):
	case f.Kind != KindLines:
		f.X, _ = c.dimension(n, "x", x)
	case c.Study.Metric(strings.ToLower(x)) >= 0:
		f.XMetric = []int{c.metric(n, "x", x)}
	case slices.Contains(allowed, strings.ToLower(x)):
		f.X, _ = c.dimension(n, "x", x)
	default:
		n.fail("x", "%q is not a swept key, an axis, a metric or method; %s", x, suggest.Hint(x, allowed))
	}
	take("x", x)
	metricKey, seriesKey := "y", "series"
	if f.Kind == KindHeatMap {
		metricKey, seriesKey = "metric", "y"
	}
	each(metricKey, func(name string) { f.Y = append(f.Y, c.metric(n, metricKey, name)) })
	each(seriesKey, func(name string) {
		d, _ := c.dimension(n, seriesKey, name)
		f.Series = append(f.Series, d)
	})
	each("panel", func(name string) {
		d, _ := c.dimension(n, "panel", name)
		f.Panel = append(f.Panel, d)
	})
}

func (c *Config) decodeLabels(n *node) map[string]string {
	known := slices.Concat(names(c.Methods, func(m Method) string { return strings.ToLower(m.Name) }),
		names(c.Study.Metrics, func(m study.MetricInfo) string { return m.Name }),
		names(c.Dimensions(), func(d Dimension) string { return d.Name }))
	labels := map[string]string{}
	for _, key := range n.keys() {
		if name, value, isValue := strings.Cut(key, "="); isValue {
			if d, ok := c.dimension(n, key, name); ok {
				c.place(n, key, d, argumentValue(value))
			}
		} else if !slices.Contains(known, key) {
			n.fail(key, "not a method, a metric, a swept key or an axis; %s", suggest.Hint(key, known))
		}
		labels[key] = n.prose(key, maxLabel)
	}
	return labels
}

// prose reads a text of at most limit characters.
func (n *node) prose(key string, limit int) (text string) {
	n.text(key, &text)
	if len([]rune(text)) > limit {
		n.fail(key, "has %d characters; the limit is %d", len([]rune(text)), limit)
	}
	return text
}

func (n *node) scale(key string) (s Scale) {
	n.bind(study.Choice(&s, key, "", "auto", Linear, Log))
	if s == "auto" {
		return ""
	}
	return s
}

func (n *node) length(key string, parse func(string) (float64, error)) float64 {
	var text string
	n.text(key, &text)
	if !n.has(key) {
		return 0
	}
	points, err := parse(text)
	if err != nil {
		n.fail(key, "%v", err)
	}
	return points
}

// ParseWidth returns, in points, a figure's width: "column", "text" or a length.
func ParseWidth(text string) (float64, error) {
	switch strings.ToLower(text) {
	case "column":
		return ColumnWidth, nil
	case "text":
		return TextWidth, nil
	}
	return parseLength(text, "column, text, or ", 50, 400)
}

func parseHeight(text string) (float64, error) { return parseLength(text, "", 15, 200) }

// parseLength reads a number with a unit, between two lengths in millimetres.
func parseLength(text, others string, lowest, highest float64) (float64, error) {
	if m := length.FindStringSubmatch(strings.ToLower(text)); m != nil {
		x, _ := strconv.ParseFloat(m[1], 64) // the pattern has checked it
		x *= map[string]float64{"mm": 1, "cm": 10, "in": 25.4, "pt": 1 / millimetre}[m[2]]
		if x >= lowest && x <= highest {
			return x * millimetre, nil
		}
	}
	return 0, fmt.Errorf("%q is not allowed; expected %sa length from %gmm to %gmm, in mm, cm, in or pt", text, others, lowest, highest)
}

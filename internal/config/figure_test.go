package config

import (
	"math"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/experiments/study"
)

func parseFigure(table string) (*Config, error) {
	var size float64
	study := &Study{Name: "toy", Keys: []study.Key{study.Float(&size, "data.size", 0, 9, "")}, Methods: []study.DeclaredMethod{{MethodInfo: study.MethodInfo{Name: "a"}}},
		DefaultMethods: []string{"a"}, Metrics: []study.MetricInfo{{Name: "error"}, {Name: "cost"}}, Axes: []study.Axis{{Name: "scope"}}}
	return Parse("toy.toml", ".", []byte("study = 'toy'\nsweep.data.size = [1, 2]\n[[figure]]\n"+table), nil, []*Study{study})
}

func TestFigureMistakes(t *testing.T) {
	for table, want := range map[string]string{
		"x_lable = 'a'":                              `figure.1.x_lable: unknown key; did you mean "x_label"`,
		"x = 'data.sise'":                            `did you mean "data.size"`,
		"y = ['error', 'cots']":                      `did you mean "cost"`,
		"x = 'cost'\ny = 'cost'":                     "under x already",
		"series = 'scope'\npanel = 'Scope'":          "under series already",
		"panel = 'error'":                            "not a swept key",
		"scale = 'logarithmic'":                      `"log"`,
		"scale = 'log'\ny_range = [0, 1]":            "start above 0",
		"y_range = [2, 1]":                           "[low, high]",
		"width = 3":                                  "column, text, or a length",
		"width = '9000mm'":                           "from 50mm to 400mm",
		"kind = 'pie'":                               "lines, heatmap, table",
		"decimals = 2":                               "unknown key",
		"kind = 'heatmap'":                           "one dimension for x and one for y",
		"kind = 'heatmap'\ny = 'error'":              "not a swept key",
		"kind = 'table'\nx = 'method'":               "the rows of a table",
		"kind = 'table'\nname = 'Report'":            "would replace report.html",
		"kind = 'table'\nintervals = 'yes'":          "expected true or false",
		"name = '../up'":                             "cannot name files",
		"name = 'NUL'":                               "cannot name files",
		"name = ''":                                  "cannot name files",
		"labels = { eror = 'x' }":                    `did you mean "error"`,
		"labels = { 'data.size=3' = 'x' }":           "selects no rows",
		"where = { 'data.size' = 3 }":                "selects no rows",
		"title = '" + strings.Repeat("a", 201) + "'": "the limit is 200",
	} {
		if _, err := parseFigure(table); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", table, err, want)
		}
	}
}

func TestFigureWidths(t *testing.T) {
	for width, want := range map[string]float64{"3.5in": 252, "2.54 CM": 0, "200pt": 200, "127mm": 360, "12.7cm": 360, "Column": 238.11} {
		if got, _ := ParseWidth(width); math.Abs(got-want) > 0.01 {
			t.Errorf("%s is %g points, want %g", width, got, want)
		}
	}
}

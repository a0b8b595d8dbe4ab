package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/incomplete"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// printClusterSummary says how many clusters there are, how stable they are, and
// what marks each out.
func printClusterSummary(w io.Writer, method string, c *incomplete.Clustering) {
	k := len(c.Portraits)
	fmt.Fprintf(w, "%s: %s", method, delimited.Count(k, "cluster"))
	if k < c.Asked {
		fmt.Fprintf(w, ", not %d, because the method can tell no more kinds of user apart", c.Asked)
	}
	fmt.Fprintln(w)
	printUnrated(w, c.Ratings.Cells)
	if k == 1 {
		if cells := c.Ratings.Cells.Value; slices.Min(cells) == slices.Max(cells) && !c.Fit.ByPattern {
			fmt.Fprintln(w, "All the ratings are equal. --method factors clusters such users by which items they have.")
		}
		return
	}
	if s := c.Stability; s.Reruns > 0 {
		fmt.Fprintf(w, "Stability: the adjusted Rand index is %.2f (1 is the same clusters, 0 is chance) against %s with a new seed on %.0f%% of the users.\n",
			s.Agreement, delimited.Count(s.Reruns, "rerun"), 100*algos.RerunShare)
		if s.Agreement < 0.6 && method != "factors" {
			fmt.Fprintln(w, "These clusters owe much to chance. Fewer clusters, or --method factors, often give steadier ones.")
		}
	}
	for cluster := range min(k, algos.MostChosenK) {
		printPortrait(w, c, cluster)
	}
	if k > algos.MostChosenK {
		fmt.Fprintf(w, "The last %s are not described.\n", delimited.Count(k-algos.MostChosenK, "cluster"))
	}
}

func printUnrated(w io.Writer, x *algos.Sparse) {
	users, items, rated := 0, x.Cols, make([]bool, x.Cols)
	for i := range x.Rows {
		if x.Start[i] == x.Start[i+1] {
			users++
		}
	}
	for _, j := range x.Index {
		if !rated[j] {
			rated[j] = true
			items--
		}
	}
	if users+items > 0 {
		fmt.Fprintf(w, "%s and %s have no rating, so whatever is written for them is a guess.\n", delimited.Count(users, "user"), delimited.Count(items, "item"))
	}
}

func printPortrait(w io.Writer, c *incomplete.Clustering, cluster int) {
	p, file := c.Portraits[cluster], c.Ratings
	fmt.Fprintf(w, "cluster %d: %s, %s", cluster+1, delimited.Count(p.Rows, "user"), delimited.Count(p.Cells, "rating"))
	if p.Cells > 0 && !file.Implicit {
		fmt.Fprintf(w, " with a mean of %s", rounded(file.Unscale(float32(p.Mean)), 3))
	}
	if c.Stability.Reruns > 0 && !math.IsNaN(c.Stability.Overlap[cluster]) {
		overlap := c.Stability.Overlap[cluster]
		fmt.Fprintf(w, "; %s (overlap %.2f)", stabilityWord(overlap), overlap)
	}
	fmt.Fprintln(w)
	difference := func(m algos.Mark) string {
		return "by " + rounded(math.Abs(m.Inside-m.Outside)*(file.Range[1]-file.Range[0]), 2)
	}
	list := func(what string, marks []algos.Mark, size func(algos.Mark) string) {
		var items []string
		for _, m := range marks {
			items = append(items, fmt.Sprintf("%q %s", file.Items[m.Column], size(m)))
		}
		if len(items) > 0 {
			fmt.Fprintf(w, "  %-17s %s\n", what, strings.Join(items, ", "))
		}
	}
	list("rates higher:", p.Higher, difference)
	list("rates lower:", p.Lower, difference)
	list("rates more often:", p.Commoner, func(m algos.Mark) string { return fmt.Sprintf("%.0f%% against %.0f%%", 100*m.Inside, 100*m.Outside) })
}

// stabilityWord reads a cluster's overlap with its reruns, by Hennig's bounds.
func stabilityWord(overlap float64) string {
	switch {
	case overlap >= 0.75:
		return "stable"
	case overlap >= 0.6:
		return "doubtful"
	}
	return "unstable"
}

// rounded writes x with so many significant digits, or more if its whole part has them.
func rounded(x float64, digits int) string {
	if math.Abs(x) >= math.Pow10(digits-1) {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}

package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/cli/internal/gallery"
	"github.com/cbirlab/cbirlab/experiments/mmm"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/suggest"
	"github.com/cbirlab/cbirlab/sim/photos"
)

// searchRun is one run of the search command.
type searchRun struct {
	imageFlags
	top          int
	ranker       string
	colourFloor  float64
	html, photos string

	*mmm.ImageSearch
	places  map[string]int // of the table's ids
	out     *delimited.Writer
	several bool // so the output names each row's query
	page    gallery.Page
}

func searchCommand() *cobra.Command {
	var r searchRun
	cmd := &cobra.Command{
		Use:   "search IMAGE... --table FILE [--trace FILE]",
		Short: "Find the images most like a known image or a new photo",
		Long: `Rank images against a query and print image,database,score, best first.

IMAGE is an id in the table, or the path of a new photo. With several, or with -
to read one from each line of standard input, the model is built once and a first
column names the query. A known image searches the databases that the method
chooses. A new photo searches them all, as does any query without --trace.

The system of Shyu et al. (2004) is --method greedy --ranker mmm.`,
		Example: "  cbirlab search photos/beach/104.jpg --table table.csv --trace trace.csv --html found.html\n" +
			"  cbirlab search - --table table.csv --trace trace.csv --top 5 < queries.txt",
		RunE: r.run,
	}
	r.register(cmd, "adaptive", mmm.ImageMethods())
	flags := cmd.Flags()
	flags.IntVar(&r.job.Capacity, "capacity", 0, "most databases that a query searches (default: a third of them, and at least 4)")
	flags.IntVar(&r.top, "top", 20, "images to list for each query")
	flags.StringVar(&r.ranker, "ranker", string(retrieval.RankDiffusion), "one of "+strings.Join(rankerNames(), ", "))
	flags.Float64Var(&r.colourFloor, "colour-floor", features.DefaultColourFloor, "for a new photo: the value that the table was made with")
	flags.StringVar(&r.html, "html", "", "also write a self-contained page of thumbnails to this `file`")
	flags.StringVar(&r.photos, "photos", "", "the `folder` that ids are paths from (default: here, then the table's folder)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("ranker", cobra.FixedCompletions(rankerNames(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func rankerNames() (names []string) {
	for _, ranker := range retrieval.Rankers() {
		names = append(names, string(ranker))
	}
	return names
}

func (r *searchRun) check(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("search needs an IMAGE: an id in the table, a photo, or - for standard input")
	case r.top < 1:
		return fmt.Errorf("--top %d is not allowed; expected 1 or more", r.top)
	case !slices.Contains(rankerNames(), strings.ToLower(r.ranker)):
		return fmt.Errorf("--ranker %q is not allowed; %s", r.ranker, suggest.Hint(r.ranker, rankerNames()))
	case r.html != "" && !slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(r.html))):
		return fmt.Errorf("--html %s is not allowed; the page's name must end in .html", r.html)
	case r.html != "" && r.top >= gallery.MaxPhotos/len(args):
		return fmt.Errorf("--html shows at most %d photos; lower --top", gallery.MaxPhotos)
	case r.job.Trace == "" && cmd.Flags().Changed("method") && !strings.EqualFold(r.job.Method, "serial"):
		return fmt.Errorf("--method %s needs --trace FILE, a query log", r.job.Method)
	}
	return cmp.Or(checkColourFloor(r.colourFloor), checkOutput("--html", r.html, r.job.Table), checkOutput("--html", r.html, r.job.Trace))
}

func (r *searchRun) run(cmd *cobra.Command, args []string) (err error) {
	if err := r.check(cmd, args); err != nil {
		return err
	}
	if r.job.Trace == "" {
		r.job.Method = "serial"
	}
	if r.ImageSearch, err = r.open(cmd, "model.ranker="+r.ranker); err != nil {
		return err
	}
	r.places = make(map[string]int, len(r.Table.Images))
	for i, id := range r.Table.Images {
		r.places[id] = i
	}
	fromInput := slices.Equal(args, []string{"-"})
	queries := make([]retrieval.ImageQuery, len(args))
	for u := 0; u < len(args) && !fromInput; u++ {
		if queries[u], err = r.query(args[u]); err != nil {
			return err
		}
	}
	r.out, r.several = delimited.NewWriter(cmd.OutOrStdout()), fromInput || len(args) > 1
	if r.several {
		r.out.Text("query")
	}
	r.out.Header("image", "database", "score")
	if fromInput {
		err = r.answerLines(cmd)
	}
	for u := 0; u < len(args) && !fromInput && err == nil; u++ {
		err = r.answer(cmd, args[u], queries[u])
	}
	if len(r.page.Sections) > 0 {
		err = errors.Join(err, r.writePage(cmd))
	}
	return cmp.Or(err, r.out.Flush())
}

// answerLines answers each line as it comes. A bad one is reported, and the rest
// are still answered.
func (r *searchRun) answerLines(cmd *cobra.Command) error {
	lines, bad := bufio.NewScanner(cmd.InOrStdin()), 0
	for n := 1; lines.Scan(); n++ {
		name := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
		if name == "" {
			continue
		}
		q, err := r.query(name)
		if err != nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "standard input, line %d: %v\n", n, err)
			bad++
		} else if err := r.answer(cmd, name, q); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	if bad > 0 {
		return fmt.Errorf("%s could not be answered", delimited.Count(bad, "query"))
	}
	return nil
}

// query finds an id in the table, or else measures the photo of that name.
func (r *searchRun) query(name string) (retrieval.ImageQuery, error) {
	for _, id := range []string{name, filepath.ToSlash(filepath.Clean(name))} {
		if i, known := r.places[id]; known {
			return retrieval.ImageQuery{Image: i}, nil
		}
	}
	q := retrieval.ImageQuery{Image: -1}
	if _, err := os.Stat(name); err != nil {
		return q, fmt.Errorf("%.200q is neither an image of %s nor a file; %s", name, r.job.Table, suggest.Hint(name, r.Table.Images))
	}
	measure := sync.OnceValues(func() ([]float32, error) {
		if !slices.EqualFunc(r.Table.Features, features.ImageFeatureNames(), strings.EqualFold) {
			return nil, fmt.Errorf("%s is not in %s, and a new photo needs a table with the columns that cbirlab features writes", name, r.job.Table)
		}
		photo, err := photos.ReadPhoto(name)
		if err != nil {
			return nil, err
		}
		return features.MeasureImage(photo).Normalised(r.colourFloor), nil
	})
	i, known := photos.Known(name, r.job.Table, r.Table.Images, func(row int) bool {
		measured, err := measure()
		return err == nil && slices.Equal(measured, r.Table.Corpus.Features.Row(row))
	})
	if known {
		return retrieval.ImageQuery{Image: i}, nil
	}
	var err error
	q.Features, err = measure()
	return q, err
}

func (r *searchRun) answer(cmd *cobra.Command, name string, q retrieval.ImageQuery) error {
	hits, databases, err := r.Search(q, r.top)
	if err != nil {
		return err
	}
	for _, hit := range hits {
		if r.several {
			r.out.Text(name)
		}
		r.out.Text(r.Table.Images[hit.Image])
		r.out.Text(r.databaseOf(hit.Image))
		r.out.Float(hit.Score + 0) // adding 0 turns -0 into 0
		r.out.End()
	}
	if err := r.out.Flush(); err != nil {
		return failure{err}
	}
	if q.Image < 0 && !r.several {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s is not in the table, so it is a new photo\n", name)
	}
	if !r.several {
		fmt.Fprintln(cmd.ErrOrStderr(), r.searched(databases))
	}
	if r.html == "" {
		return nil
	}
	return r.addToPage(name, q, hits, r.searched(databases))
}

func (r *searchRun) databaseOf(image int) string {
	return r.Table.Databases[r.Table.Corpus.Database[image]]
}

func (r *searchRun) searched(databases []int) string {
	if databases == nil || len(databases) == len(r.Table.Databases) {
		return "searched every database"
	}
	const mostNamed = 8
	var names []string
	for _, d := range databases[:min(len(databases), mostNamed)] {
		names = append(names, r.Table.Databases[d])
	}
	if len(databases) > mostNamed {
		names = append(names, "...")
	}
	return fmt.Sprintf("searched %d of %d databases: %s", len(databases), len(r.Table.Databases), strings.Join(names, ", "))
}

package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments"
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
	rows    map[string]int // of the ids; nil for a single query, which looks through them
	out     *delimited.Writer
	several bool // so the output names each row's query
	page    gallery.Page
}

func searchCommand() *cobra.Command {
	var r searchRun
	cmd := &cobra.Command{
		Use:   "search IMAGE... [--table FILE] [--vectors FILE] [--trace FILE]",
		Short: "Find the images most like a known image or a new photo",
		Long: `Rank images against a query and print image,database,score, best first.

IMAGE is an id in the table, or the path of a new photo. With --vectors and no
table, the ids are the rows, from 0. With several, or with - to read one from each
line of standard input, the model is built once and a first column names the query.

Every database is searched, unless --method or --capacity asks for fewer. The
default ranker, blend, learns from the log how far to trust features, co-access and
popularity. Without a log it finds the nearest neighbours.

The system of Shyu et al. (2004) is --method greedy --ranker mmm.`,
		Example: "  cbirlab search photos/beach/104.jpg --table table.csv --trace trace.csv --html found.html\n" +
			"  cbirlab search 17 --vectors embeddings.npy\n" +
			"  cbirlab search - --table table.csv --trace trace.csv --top 5 < queries.txt",
		RunE: r.run,
	}
	r.register(cmd, "serial", mmm.ImageMethods())
	flags := cmd.Flags()
	flags.IntVar(&r.job.Capacity, "capacity", 0, "most databases that a query searches; alone, it implies --method adaptive (default: a third of them, and at least 4)")
	flags.IntVar(&r.top, "top", 20, "images to list for each query")
	flags.StringVar(&r.ranker, "ranker", "", "one of "+strings.Join(rankerNames(), ", ")+" (default blend)")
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
	case cmd.Flags().Changed("ranker") && !slices.Contains(rankerNames(), strings.ToLower(r.ranker)):
		return fmt.Errorf("--ranker %q is not allowed; %s", r.ranker, suggest.Hint(r.ranker, rankerNames()))
	case r.html != "" && !slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(r.html))):
		return fmt.Errorf("--html %s is not allowed; the page's name must end in .html", r.html)
	case r.html != "" && r.top >= gallery.MaxPhotos/len(args):
		return fmt.Errorf("--html shows at most %d photos; lower --top", gallery.MaxPhotos)
	case r.job.Trace == "" && !strings.EqualFold(r.job.Method, "serial"):
		return fmt.Errorf("--method %s needs --trace FILE, a query log", r.job.Method)
	case cmd.Flags().Changed("capacity") && r.job.Trace == "":
		return errors.New("--capacity needs --trace FILE, a query log to choose the databases by")
	case cmd.Flags().Changed("capacity") && cmd.Flags().Changed("method") && strings.EqualFold(r.job.Method, "serial"):
		return errors.New("--capacity has no effect with --method serial, which searches every database")
	}
	return cmp.Or(r.imageFlags.check(cmd), checkColourFloor(r.colourFloor),
		checkOutput("--html", r.html, r.job.Table), checkOutput("--html", r.html, r.job.Trace), checkOutput("--html", r.html, r.job.Vectors))
}

// open reads the files and builds the model. The user's --set overrides --ranker.
func (r *searchRun) open(cmd *cobra.Command) (err error) {
	if cmd.Flags().Changed("capacity") && !cmd.Flags().Changed("method") {
		r.job.Method = "adaptive"
	}
	if r.ranker != "" {
		r.job.Sets = slices.Insert(r.job.Sets, 0, "model.ranker="+r.ranker)
	}
	defer showElapsed(cmd.ErrOrStderr(), "building the model")()
	r.ImageSearch, err = r.job.Open(cmd.Context(), experiments.Options{Messages: cmd.ErrOrStderr()})
	return err
}

func (r *searchRun) run(cmd *cobra.Command, args []string) (err error) {
	if err := r.check(cmd, args); err != nil {
		return err
	}
	if err := r.open(cmd); err != nil {
		return err
	}
	fromInput := slices.Equal(args, []string{"-"})
	r.out, r.several = delimited.NewWriter(cmd.OutOrStdout()), fromInput || len(args) > 1
	if r.several {
		r.rows = make(map[string]int, len(r.Table.Images))
		for i, id := range r.Table.Images {
			r.rows[id] = i
		}
	}
	var pending queryBatch
	for u := 0; u < len(args) && !fromInput; u++ {
		q, err := r.query(args[u])
		if err != nil {
			return err
		}
		pending.add(args[u], q)
	}
	if r.several {
		r.out.Text("query")
	}
	r.out.Header("image", "database", "score")
	if fromInput {
		err = r.answerLines(cmd)
	} else {
		err = r.answer(cmd, pending)
	}
	if len(r.page.Sections) > 0 {
		err = errors.Join(err, r.writePage(cmd))
	}
	return cmp.Or(err, r.out.Flush())
}

// queryBatch holds queries that are searched together, with the names that the user gave.
type queryBatch struct {
	names   []string
	queries []retrieval.ImageQuery
}

func (b *queryBatch) add(name string, q retrieval.ImageQuery) {
	b.names, b.queries = append(b.names, name), append(b.queries, q)
}

// answerLines searches together the lines that have arrived, and never waits for
// more while one is unanswered. A bad line is reported, and the rest are still answered.
func (r *searchRun) answerLines(cmd *cobra.Command) error {
	const longestLine = 64 << 10
	input, bad := bufio.NewReaderSize(cmd.InOrStdin(), longestLine), 0
	var pending queryBatch
	var readErr error
	for n := 1; readErr == nil; n++ {
		var line []byte
		line, readErr = input.ReadSlice('\n')
		name := strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff"))
		if errors.Is(readErr, bufio.ErrBufferFull) {
			name, readErr = "", fmt.Errorf("line %d is longer than %d KiB", n, longestLine>>10)
		}
		if name != "" {
			if q, err := r.query(name); err != nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "standard input, line %d: %v\n", n, err)
				bad++
			} else {
				pending.add(name, q)
			}
		}
		arrived, _ := input.Peek(input.Buffered()) // this reads nothing, so it cannot fail
		if readErr != nil || !slices.Contains(arrived, '\n') {
			if err := r.answer(cmd, pending); err != nil {
				return err
			}
			pending = queryBatch{}
		}
	}
	if !errors.Is(readErr, io.EOF) {
		return fmt.Errorf("standard input: %w", readErr)
	}
	if bad > 0 {
		return fmt.Errorf("%s could not be answered", delimited.Count(bad, "query"))
	}
	return nil
}

// query finds an id in the table, or else the photo of that name, which is either
// one of the table's under another path or a new one.
func (r *searchRun) query(name string) (retrieval.ImageQuery, error) {
	if row, known := r.rows[name]; known {
		return retrieval.ImageQuery{Image: row}, nil
	}
	row, measured, err := photos.Find(name, r.Table, cmp.Or(r.job.Table, r.job.Vectors, r.job.Trace), r.colourFloor)
	if row >= 0 {
		measured = nil
	}
	return retrieval.ImageQuery{Image: row, Features: measured}, err
}

func (r *searchRun) answer(cmd *cobra.Command, b queryBatch) error {
	for size := mmm.BatchSize(r.top); len(b.queries) > 0; {
		n := min(size, len(b.queries))
		found, err := r.Search(b.queries[:n], r.top)
		if err != nil {
			return err
		}
		for u, hits := range found {
			if err := r.print(cmd, b.names[u], b.queries[u], hits); err != nil {
				return err
			}
		}
		b = queryBatch{b.names[n:], b.queries[n:]}
	}
	return nil
}

func (r *searchRun) print(cmd *cobra.Command, name string, q retrieval.ImageQuery, hits []retrieval.Hit) error {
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
		fmt.Fprintf(cmd.ErrOrStderr(), "%s; ranked by %s\n", r.searched(q.Databases), r.Ranker)
	}
	if r.html == "" {
		return nil
	}
	return r.addToPage(name, q, hits, r.searched(q.Databases))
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

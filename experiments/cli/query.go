package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/experiments/cli/internal/query"
	"github.com/cbirlab/cbirlab/experiments/softquery"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/sim/dataset"
	"github.com/cbirlab/cbirlab/sim/photos"
)

// ratingsClass is the one class of a file of ratings.
const ratingsClass = "liked"

type queryOptions struct {
	user                                                string
	memberships, ratings, features, table, trust, terms string
	reading                                             ratingsFlags
	colourFloor                                         float64
	top                                                 int
	system                                              query.System
}

func queryCommand() *cobra.Command {
	var o queryOptions
	cmd := &cobra.Command{
		Use:   "query [EXPR] --user U (--memberships FILE | --ratings FILE | --table FILE)",
		Short: "Rank images for one user by a soft query",
		Long: `Query prints image,score, best first. EXPR joins classes, comparisons of
attributes and like(IMAGE) with and, or, not and parentheses. Quote a name that
has spaces. A file of ratings has one class, "liked", which is the default EXPR.

A user's own membership wins. Others come from the evaluators whom the user
trusts: those in --trust, or else representatives of all the users, which are
found once and kept for later queries. The system profile fills gaps and answers
for a new user; standard error says when it did.`,
		Example: `  cbirlab query --ratings ratings.csv --user 42 --unseen --top 10
  cbirlab query 'classic and like(img7, colour) and cost < 5000' --user u1 \
      --memberships memberships.csv --features features.csv --table table.csv
  cbirlab query '"still life" or dark' --user ann --memberships memberships.csv \
      --trust trust.csv --terms terms.csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 || len(args) == 0 && o.ratings == "" {
				return fmt.Errorf("query takes one expression, in quotes, as in 'classic and not dark'; got %s", delimited.Count(len(args), "argument"))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, append(args, ratingsClass)[0]) },
	}
	flags, job := cmd.Flags(), &o.system.Job
	flags.StringVar(&o.user, "user", "", "`id` of the user who asks (required)")
	flags.StringVar(&o.memberships, "memberships", "", "`file` of user,image,class,value")
	flags.StringVar(&o.ratings, "ratings", "", "`file` of ratings, long or wide, in place of --memberships")
	flags.StringVar(&o.features, "features", "", "`file` of image attributes: image,<name>...")
	flags.StringVar(&o.table, "table", "", "image table for like(IMAGE), as cbirlab features writes it")
	flags.Float64Var(&o.colourFloor, "colour-floor", features.DefaultColourFloor, "for a new photo: the value that the table was made with")
	flags.StringVar(&o.trust, "trust", "", "`file` of user,evaluator,confidence (default: derive trust by clustering)")
	flags.StringVar(&o.terms, "terms", "", "`file` of user,term,value: what each user means by a word")
	o.reading.register(cmd)
	flags.IntVar(&o.top, "top", 0, "print only the best `N` images (default all)")
	flags.BoolVar(&o.system.Unseen, "unseen", false, "leave out the images that the user has graded")
	flags.StringVar(&job.Method, "method", "", "how to combine evaluators: "+strings.Join(softquery.Methods(), ", ")+" (default mix, or sq with --trust)")
	flags.StringArrayVar(&job.Sets, "set", nil, "set a key of the model or the method, as `model.key=value`; may be repeated")
	flags.IntVarP(&job.K, "clusters", "k", 0, "representatives for derived trust (default 50, or one for each user if fewer)")
	flags.IntVar(&job.Trusted, "trusted", 3, "representatives that a user trusts")
	flags.Uint64Var(&job.Seed, "seed", 1, "seed of the clustering")
	cmd.MarkFlagsMutuallyExclusive("memberships", "ratings")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(softquery.Methods(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (o *queryOptions) run(cmd *cobra.Command, expression string) error {
	if err := o.check(cmd); err != nil {
		return err
	}
	q, err := query.Parse(expression)
	if err != nil {
		return err
	}
	s := &o.system
	s.Job.Messages, s.Job.Source = cmd.ErrOrStderr(), cmp.Or(o.memberships, o.ratings)
	s.Note = func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), line) }
	if err := o.read(); err != nil {
		return err
	}
	for _, name := range []string{"clusters", "trusted"} {
		if cmd.Flags().Changed(name) && s.StatesTrust() {
			return fmt.Errorf("--%s is for derived trust, and has no effect with the evaluators of --trust", name)
		}
	}
	stop := showElapsed(cmd.ErrOrStderr(), "answering")
	results, err := s.Answer(cmd.Context(), q, o.user)
	stop()
	if err != nil {
		return err
	}
	if o.top > 0 {
		results = results[:min(o.top, len(results))]
	}
	out := delimited.NewWriter(cmd.OutOrStdout())
	out.Header("image", "score")
	for _, r := range results {
		out.Text(r.Image)
		out.Float(r.Score)
		out.End()
	}
	return failed(out.Flush())
}

func (o *queryOptions) check(cmd *cobra.Command) error {
	if o.user == "" || o.memberships+o.ratings+o.table == "" {
		return fmt.Errorf("query needs --user, and --memberships, --ratings or --table, as in:\n%s", cmd.Example)
	}
	for _, name := range []string{"top", "clusters", "trusted"} {
		if n, _ := cmd.Flags().GetInt(name); n < 1 && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is %d; it must be 1 or more", name, n)
		}
	}
	for _, name := range []string{"layout", "range", "missing-values", "duplicates"} {
		if cmd.Flags().Changed(name) && o.ratings == "" {
			return fmt.Errorf("--%s needs --ratings", name)
		}
	}
	job := o.system.Job
	job.Method = cmp.Or(job.Method, "mix")
	return cmp.Or(job.Check(), o.reading.check(), checkColourFloor(o.colourFloor))
}

// read fills the system from the files, saying what each held. The flag --columns
// is for the memberships or the ratings.
func (o *queryOptions) read() (err error) {
	s, others := &o.system, dataset.Format{Encoding: o.reading.Encoding}
	var terms *dataset.Terms
	if o.terms != "" {
		if terms, err = dataset.ReadTerms(o.terms, others); err != nil {
			return err
		}
		s.Note(terms.Summary)
	}
	if s.Memberships, err = o.readMemberships(terms); err != nil {
		return err
	}
	if o.features != "" {
		if s.Attributes, err = dataset.ReadAttributes(o.features, others); err != nil {
			return err
		}
		s.Note(s.Attributes.Summary)
	}
	if o.table != "" {
		if s.Table, err = dataset.ReadImageTable(o.table, others); err != nil {
			return err
		}
		s.Note(s.Table.Summary)
		s.Example = func(name string) ([]float32, error) {
			_, measured, err := photos.Find(name, s.Table, o.table, o.colourFloor)
			return measured, err
		}
	}
	if o.trust == "" {
		return nil
	}
	evaluators := slices.Clone(s.Memberships.Users)
	for _, algorithm := range query.Algorithms(s.Table) {
		name := algorithm.Name
		if slices.Contains(evaluators, name) { // the memberships have an evaluator of that name
			name = ""
		}
		evaluators = append(evaluators, name)
	}
	if s.Trust, err = dataset.ReadTrust(o.trust, terms, evaluators, others); err == nil {
		s.Note(s.Trust.Summary)
	}
	return err
}

func (o *queryOptions) readMemberships(terms *dataset.Terms) (m *dataset.Memberships, err error) {
	switch {
	case o.memberships != "":
		m, err = dataset.ReadMemberships(o.memberships, terms, dataset.Format{Columns: o.reading.Columns, Encoding: o.reading.Encoding})
	case o.ratings != "":
		var r *dataset.Ratings
		if r, err = dataset.ReadRatings(o.ratings, o.reading.RatingsOptions); err != nil {
			return nil, err
		}
		if slices.Min(r.Cells.Value) == slices.Max(r.Cells.Value) {
			return nil, fmt.Errorf("%s: all the ratings are equal, so every item would get the same score; a soft query needs grades that differ", o.ratings)
		}
		m = &dataset.Memberships{Users: r.Users, Images: r.Items, Classes: []string{ratingsClass}, Cells: r.Cells, Summary: r.Summary}
	default:
		return new(dataset.Memberships), nil
	}
	if err == nil {
		o.system.Note(m.Summary)
	}
	return m, err
}

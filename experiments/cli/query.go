package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/experiments/cli/internal/query"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/suggest"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// aggregations holds the methods of query, under the softquery study's names.
var aggregations = map[string]softquery.Aggregation{"sq": softquery.Eq1, "wmean": softquery.WeightedMean, "softmax": softquery.Softmax, "cir": nil}

type queryOptions struct {
	user, method                        string
	memberships, features, trust, terms string
	format                              dataset.Format
	top                                 int
	system                              query.System
}

func queryCommand() *cobra.Command {
	var o queryOptions
	cmd := &cobra.Command{
		Use:   "query EXPR --user U --memberships FILE",
		Short: "Rank images for one user by a soft query",
		Long: `Query prints image,score, best first. EXPR joins classes and comparisons of
attributes with and, or, not and parentheses. Quote a name that has spaces.

A user's own membership wins. Others come from the evaluators whom the user
trusts: those in --trust, or else the closest representatives of the clustered
users. The system profile, the mean of all users, fills gaps and answers for a
new user; standard error says when it did.`,
		Example: `  cbirlab query 'classic and not dark and cost < 5000' --user u1 \
      --memberships memberships.csv --features features.csv --top 10
  cbirlab query '"still life" or dark' --user ann --memberships memberships.csv \
      --trust trust.csv --terms terms.csv`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("query takes one expression, in quotes, as in 'classic and not dark'; got %s", delimited.Count(len(args), "argument"))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.user, "user", "", "`id` of the user who asks (required)")
	flags.StringVar(&o.memberships, "memberships", "", "`file` of user,image,class,value (required)")
	flags.StringVar(&o.features, "features", "", "`file` of image attributes: image,<name>...")
	flags.StringVar(&o.trust, "trust", "", "`file` of user,evaluator,confidence (default: derive trust by clustering)")
	flags.StringVar(&o.terms, "terms", "", "`file` of user,term,value: what each user means by a word")
	columnsFlag(cmd, &o.format.Columns, "user=uid,image=photo,class=3,value=4")
	encodingFlag(cmd, &o.format.Encoding)
	flags.IntVar(&o.top, "top", 0, "print only the best `N` images (default all)")
	flags.StringVar(&o.method, "method", "sq", "how to combine evaluators: sq (Eq. 1), softmax, wmean, or cir (use none)")
	flags.IntVarP(&o.system.K, "clusters", "k", 0, "representatives for derived trust (default 50, or one for each user if fewer)")
	flags.IntVar(&o.system.Trusted, "trusted", softquery.DefaultSoftOptions().Trusted, "representatives that a user trusts")
	flags.Uint64Var(&o.system.Seed, "seed", 1, "seed of the clustering")
	cmd.MarkFlagsMutuallyExclusive("trust", "clusters")
	cmd.MarkFlagsMutuallyExclusive("trust", "trusted")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(slices.Sorted(maps.Keys(aggregations)), cobra.ShellCompDirectiveNoFileComp)))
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
	s.Workers, s.Note = machine.CPUs(), func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), line) }
	if err := o.read(); err != nil {
		return err
	}
	stop := showLife(cmd.ErrOrStderr(), "answering")
	results, err := s.Answer(q, o.user)
	if stop(); err != nil {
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
	if o.user == "" || o.memberships == "" {
		return fmt.Errorf("query needs --user and --memberships, as in:\n%s", cmd.Example)
	}
	for _, name := range []string{"top", "clusters", "trusted"} {
		if n, _ := cmd.Flags().GetInt(name); n < 1 && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is %d; it must be 1 or more", name, n)
		}
	}
	var known bool
	if o.system.Aggregate, known = aggregations[strings.ToLower(o.method)]; !known {
		return fmt.Errorf("unknown --method %q; %s", o.method, suggest.Hint(o.method, slices.Sorted(maps.Keys(aggregations))))
	}
	return nil
}

// read fills the system from the files, saying what each held.
func (o *queryOptions) read() (err error) {
	s := &o.system
	var terms *dataset.Terms
	others := dataset.Format{Encoding: o.format.Encoding} // --columns is for the memberships
	if o.terms != "" {
		if terms, err = dataset.ReadTerms(o.terms, others); err != nil {
			return err
		}
		s.Note(terms.Summary)
	}
	if s.Memberships, err = dataset.ReadMemberships(o.memberships, terms, o.format); err != nil {
		return err
	}
	s.Note(s.Memberships.Summary)
	if o.features != "" {
		if s.Attributes, err = dataset.ReadAttributes(o.features, others); err != nil {
			return err
		}
		s.Note(s.Attributes.Summary)
	}
	if o.trust != "" {
		if s.Trust, err = dataset.ReadTrust(o.trust, terms, s.Memberships.Users, others); err != nil {
			return err
		}
		s.Note(s.Trust.Summary)
	}
	return nil
}

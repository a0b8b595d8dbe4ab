package softquery

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"

	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// writeData writes the files of the incomplete study, and the observed
// cells again as memberships. For synthetic data it adds made-up attributes,
// terms and trust, which no trial uses, so that every form of the query command
// has something to run on.
func writeData(t *study.Trial, s *Settings, d *ratings.Data, dir string) error {
	p, err := s.data.Split(t, d)
	if err != nil {
		return err
	}
	if err := p.Write(dir); err != nil {
		return err
	}
	if r := d.File; r != nil {
		m := &dataset.Memberships{Users: r.Users, Images: r.Items, Classes: []string{"liked"}, Cells: p.Observed}
		return replace.File(filepath.Join(dir, "memberships.csv"), m.Write)
	}
	users, cells := d.Size()
	images := cmp.Or(d.Images, cells)
	m := &dataset.Memberships{Users: dataset.NumberedIDs("u", users), Images: dataset.NumberedIDs("img", images),
		Classes: dataset.NumberedIDs("class", cells/images), Cells: p.Observed}
	copy(m.Classes, []string{"classic", "dark", "still life"})
	return cmp.Or(
		replace.File(filepath.Join(dir, "memberships.csv"), m.Write),
		replace.File(filepath.Join(dir, "features.csv"), sampleAttributes(t, m.Images).Write),
		replace.File(filepath.Join(dir, "terms.csv"), func(w io.Writer) error { return writeSampleTerms(w, t, m.Users) }),
		replace.File(filepath.Join(dir, "trust.csv"), func(w io.Writer) error { return writeSampleTrust(w, m.Users, s.data.Cube.UsersPerCluster) }),
	)
}

func sampleAttributes(t *study.Trial, images []string) *dataset.Attributes {
	rng, media := t.Stream("attributes"), []string{"oil", "watercolour", "ink"}
	cost, year, medium := dataset.Attribute{Name: "cost"}, dataset.Attribute{Name: "year"}, dataset.Attribute{Name: "medium"}
	for range images {
		cost.Numbers = append(cost.Numbers, float64(100*(1+rng.IntN(100))))
		year.Numbers = append(year.Numbers, float64(1800+rng.IntN(200)))
		medium.Text = append(medium.Text, media[rng.IntN(len(media))])
	}
	return &dataset.Attributes{Images: images, Columns: []dataset.Attribute{cost, year, medium}}
}

var sampleTerms = []string{"very low", "low", "medium", "high", "very high"}

// writeSampleTerms gives each user a value for each word, within its fifth of the scale.
func writeSampleTerms(w io.Writer, t *study.Trial, users []string) error {
	rng, out := t.Stream("terms"), delimited.NewWriter(w)
	out.Header("user", "term", "value")
	for _, user := range users {
		for band, word := range sampleTerms {
			out.Text(user)
			out.Text(word)
			out.Float(float64(20*band+rng.IntN(20)) / 100)
			out.End()
		}
	}
	return out.Flush()
}

// writeSampleTrust has each user trust the next three of the same true cluster,
// from very high to medium.
func writeSampleTrust(w io.Writer, users []string, usersPerCluster int) error {
	out := delimited.NewWriter(w)
	out.Header("user", "evaluator", "confidence")
	for cluster := range slices.Chunk(users, usersPerCluster) {
		for i, user := range cluster {
			for step := 1; step <= min(3, len(cluster)-1); step++ {
				out.Header(user, cluster[(i+step)%len(cluster)], sampleTerms[len(sampleTerms)-step])
			}
		}
	}
	return out.Flush()
}

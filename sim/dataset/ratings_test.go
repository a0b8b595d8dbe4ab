package dataset

import (
	"bytes"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/sim/internal/filetest"
)

var butSummary = cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Summary" }, cmp.Ignore())

func TestRatingsInEveryForm(t *testing.T) {
	want := &Ratings{Users: []string{"2", "7", "10"}, Items: []string{"1", "2", "3", "4"}, Range: [2]float64{-1, 3}, Cells: &algos.Sparse{
		Rows: 3, Cols: 4, Start: []int{0, 2, 4, 5}, Index: []int32{0, 2, 1, 3, 0}, Value: []float32{0.875, 0.25, 0, 1, 0.5}}}
	const rows = "2,1,2.5\n2,3,0\n7,2,-1\n7,4,3\n10,1,1\n"
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(rows) }
	for name, text := range map[string]string{
		"plain":              "user,item,rating\n" + rows,
		"no header":          rows,
		"MovieLens 100k":     with(",", "\t", "\n", "\t881250949\n"),
		"MovieLens 1M":       with(",", "::", "\n", "::978300760\n"),
		"MovieLens latest":   "userId,movieId,rating,timestamp\r\n" + with("\n", ",964982703\r\n"),
		"dates, no header":   with("\n", ",2024-01-31\n"),
		"spaces":             with(",", "  "),
		"German Excel":       "\ufeffsep=;\r\nUmfrage, März;;\r\n;;\r\nNutzer;Film;Note\r\n" + with(",", ";", ".", ",", "\n", "\r\n"),
		"titles":             "Ratings\nUser:,Ann\n\nUser ID , ITEM_ID , Rating (1-5)\n" + rows,
		"title, no header":   "My ratings\n" + rows,
		"numpy.savetxt":      "# user item rating\n" + with(",", " ", "2.5", "2.500000000000000000e+00"),
		"trailing commas":    "user,item,rating\n" + with("\n", ",\n"),
		"other names":        "who,what,points,time\n" + with("\n", ",1\n"),
		"other order":        "Rating,note,Item,User\n1,,1,10\n3,\"a, b\",4,7\n0,,3,2\n-1,,2,7\n2.5,,1,2\nNA,,2,2\n",
		"pandas":             ",user,item,rating\n0,2,1,2.5\n1,2,3,0.0\n2,7,2,-1.0\n3,7,4,3.0\n4,10,1,1.0\n",
		"R write.table":      "\"user\" \"item\" \"rating\"\n\"1\" 2 1 2.5\n\"2\" 2 3 0\n\"3\" 7 2 -1\n\"4\" 7 4 3\n\"5\" 10 1 1\n",
		"wide":               "user,1,2,3,4\n2,2.5,,0,\n7,,-1,,3\n10,1,,,\n",
		"wide, other order":  "Survey,,,,\n4,User,2,3,1,Remarks\n,10,,,1,late\n3,7,-1,,,\n,2,,0,2.5,\n",
		"wide, other corner": "who,1,2,3,4\n2,2.5,,0,\n7,,-1,,3\n10,1,,,\n",
		"wide, pandas":       "Unnamed: 0,user,1,2,3,4\n0,2,2.5,,0,\n1,7,,-1,,3\n2,10,1,,,\n",
		"wide, R write.csv2": "\"\";\"1\";\"2\";\"3\";\"4\"\n\"2\";2,5;NA;0;NA\n\"7\";NA;-1;NA;3\n\"10\";1;NA;NA;NA\n",
		"wide, R table":      "1\t2\t3\t4\n2\t2.5\tNA\t0\tNA\n7\tNA\t-1\tNA\t3\n10\t1\tNA\tNA\tNA\n",
	} {
		got, err := ReadRatings(filetest.Saved(t, text), RatingsOptions{})
		if diff := cmp.Diff(want, got, butSummary); err != nil || diff != "" {
			t.Errorf("%s: error %v, difference %s", name, err, diff)
		}
	}
}

func TestRatingsKeepIDsAndValues(t *testing.T) {
	const twice = "u1,i1,2\nu2,i1,1\nu1,i1,4\nu2,i2,5\n"
	for _, c := range []struct {
		text string
		opt  RatingsOptions
		want string // as Write gives it
	}{
		{"7,a,0\n007,a,-2\n'=1+1,a,1\nNA,a,2\n", RatingsOptions{}, "007,a,-2 7,a,0 '=1+1,a,1 NA,a,2"},
		{"Mu\u0308ller,a,1\nMüller,b,2\n", RatingsOptions{}, "Müller,a,1 Müller,b,2"},
		{"u,a,NA\nu,b,\nu,c,1\nu,d,4\nu,e,5\n", RatingsOptions{}, "u,c,1 u,d,4 u,e,5"},
		{"u,a,?\nu,b,99.0\nu,c,-9.71\nu,d,10\n", RatingsOptions{MissingValues: []string{"99", "?"}}, "u,c,-9.71 u,d,10"},
		{"u,a,-10\nu,b,99\nu,c,10\n", RatingsOptions{Range: [2]float64{-10, 100}}, "u,a,-10 u,b,99 u,c,10"},
		{"ann,1,,3\nbob,2,2,\n", RatingsOptions{}, "ann,1,1 ann,3,3 bob,1,2 bob,2,2"},
		{"user,a,b\nann,1,\nbob,2,3\n", RatingsOptions{}, "ann,a,1 bob,a,2 bob,b,3"},
		{twice, RatingsOptions{Duplicates: "first"}, "u1,i1,2 u2,i1,1 u2,i2,5"},
		{twice, RatingsOptions{Duplicates: "last"}, "u1,i1,4 u2,i1,1 u2,i2,5"},
		{twice, RatingsOptions{Duplicates: "mean"}, "u1,i1,3 u2,i1,1 u2,i2,5"},
	} {
		wantRatings(t, c.text, c.opt, c.want)
	}
}

func TestBadRatingsAreRefused(t *testing.T) {
	const header = "user,item,rating\n"
	for text, want := range map[string]string{
		header + "u1,i1,2\n\nu1,i2,four\n":              `f.csv, line 4, column 3 ("rating"): "four" is not a number...data.missing_values (--missing-values)`,
		"u1,i1,four\nu1,i2,2\nu2,i2,3\n":                `line 1, column 3: "four" is not a number`,
		header + "u1,i1,2\nu2,i1,3\n\nu1,i1,4\n":        `line 5: user "u1" already rated item "i1" on line 2...data.duplicates (--duplicates)`,
		header + "u,a,-10\nu,b,99\nu,c,10\nv,a,99\n":    "line 3, column 3...99 is far from...-10 to 10...data.missing_values...data.range (--range)",
		header + "u,a,1\nu,b,5\nu,c,-9\n":               "line 4, column 3...-9 is far from",
		header + "u,a,1\nu,b,1\n":                       "every rating is 1...data.range",
		header + "u,a,4,5\nv,a,3,5\n":                   "line 2: found 4 cells in a table of 3 columns",
		header + "u,a,4\nv,a\n":                         "line 3: the row ends after 2",
		header + "u,a,4\n,b,3\n":                        `line 3, column 1 ("user"): the cell is empty`,
		header:                                          "found no ratings",
		"user,item,rating,rating\nu,a,1,2\n":            "column 3 has the same name",
		"user,rating,timestamp\nu,1,5\nu,2,6\n":         "do not show which columns are the user and the item",
		"1,5,3,4\n2,1,,2\n1,4,4,4\n":                    "line 1: cannot tell what the columns hold...--layout wide --columns user=1,rating=2..4",
		"0,1,2\n196,242,3\n186,302,1\n":                 "could be a header or a rating",
		"user,a,b,a\nu,1,2,3\n":                         `line 1, column 4 ("a"): column 2 has the same item`,
		"user,a,b,c\nu,1,2,3\nv,3,,1\nTotal,4,2,4\n":    "line 4...seems to sum up the others",
		"user,a,b,c\nu,1,good,3\nv,3,2,1\n":             `line 2, column 3 ("b"): "good" is not a number`,
		"user,a,b,c\nu,1,2,3\nu,3,,1\n":                 "line 3...\"u\" has a second row...--duplicates...--layout long",
		"user\titem\trating\nu\ta\t1,250\nu\tb\t2\n":    "line 2...could hold a decimal mark or a thousands separator; write 1250 or 1.2500",
		"user,a,b,c\n" + manyUsers("1,2,x") + "v,1,2,3": "line 302, column 4...a number here and text above",
	} {
		_, err := ReadRatings(filetest.Saved(t, text), RatingsOptions{})
		filetest.WantError(t, text, err, want)
	}
	for want, opt := range map[string]RatingsOptions{
		"line 2, column 3: 9 is outside data.range (--range), 1 to 5": {Range: [2]float64{1, 5}},
		"data.range (--range) is 5 to 1":                              {Range: [2]float64{5, 1}},
		`did you mean "mean"?`:                                        {Duplicates: "meen"},
	} {
		_, err := ReadRatings(filetest.Saved(t, "u,a,1\nu,b,9\n"), opt)
		filetest.WantError(t, fmt.Sprint(opt), err, want)
	}
	_, err := ReadRatings(t.TempDir(), RatingsOptions{})
	filetest.WantError(t, "a folder", err, "cannot read")
}

func manyUsers(cells string) string {
	return strings.Join(NumberedIDs("u", 300), ","+cells+"\n") + "," + cells + "\n"
}

// Rows of a few cells among many columns are sorted one way, and others another.
func TestRatingsInAnyOrderGiveOneTable(t *testing.T) {
	path := filetest.Saved(t, "")
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SampledFrom([]int{3, 70, 4000}).Draw(t, "items")
		cells := rapid.SliceOfNDistinct(rapid.IntRange(0, 5*items-1), 1, 40, rapid.ID).Draw(t, "cells")
		text := bytes.NewBufferString("user,item,rating\n")
		for _, cell := range cells {
			fmt.Fprintf(text, "u%d,%d,%d\n", cell/items, cell%items, cell%9)
		}
		for item := range items {
			fmt.Fprintf(text, "u0,%d,\n", item)
		}
		_ = os.WriteFile(path, text.Bytes(), 0o666)
		ratings, err := ReadRatings(path, RatingsOptions{Range: [2]float64{0, 8}})
		if err != nil {
			t.Fatal(err)
		}
		var got []int
		for i, user := range ratings.Users {
			index, value := ratings.Cells.Row(i)
			for k, item := range index {
				cell := int(user[1]-'0')*items + int(item)
				got = append(got, cell)
				if ratings.Unscale(value[k]) != float64(cell%9) {
					t.Fatalf("cell %d has %g", cell, value[k])
				}
			}
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(cells)), got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestNaturalOrder(t *testing.T) {
	want := []string{"-1", "0", "007", "7", "7a", "10", "99999999999999999999999", "a", "u02", "u2", "u2/9", "u2/10", "u10", "ü"}
	for i, a := range want {
		for j, b := range want {
			if got := CompareIDs(a, b); got < 0 != (i < j) || got > 0 != (i > j) {
				t.Errorf("%q against %q gives %d", a, b, got)
			}
		}
	}
}

func ExampleReadRatings() {
	ratings, err := ReadRatings("testdata/ratings.csv", RatingsOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ratings.Summary)
	items, values := ratings.Cells.Row(1)
	fmt.Println(ratings.Users[1], ratings.Items[items[0]], values[0], ratings.Unscale(values[0]))
	// Output:
	// testdata/ratings.csv: 2 users, 3 items, 4 ratings from 1 to 5, 33.3% missing; wide
	// bob Brazil 0.875 4.5
}

func BenchmarkReadRatings(b *testing.B) {
	for _, n := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			text, rng := bytes.NewBufferString("userId,movieId,rating,timestamp\n"), rand.New(rand.NewPCG(1, 1))
			for _, cell := range rng.Perm(20 * n)[:n] {
				fmt.Fprintf(text, "%d,%d,%g,%d\n", 1+cell/4000, 1+cell%4000, float64(1+rng.IntN(10))/2, 9e8+rng.IntN(1e8))
			}
			path := filetest.Saved(b, text.String())
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				if _, err := ReadRatings(path, RatingsOptions{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

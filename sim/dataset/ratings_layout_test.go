package dataset

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/sim/internal/filetest"
)

// wantRatings checks the rows that Write gives for a file, joined by spaces.
func wantRatings(t *testing.T, text string, opt RatingsOptions, want string) {
	t.Helper()
	ratings, err := ReadRatings(filetest.Saved(t, text), opt)
	if err != nil {
		t.Errorf("%q: %v", text, err)
		return
	}
	var b strings.Builder
	if err := ratings.Write(&b); err != nil || strings.Join(strings.Fields(b.String())[1:], " ") != want {
		t.Errorf("%q: got %q and %v, want %q", text, b.String(), err, want)
	}
}

func TestFilesWithOneReading(t *testing.T) {
	for text, want := range map[string]string{
		// Long files that have been taken for wide ones.
		"user_id:token\titem_id:token\trating:float\ttimestamp:float\n1\t10\t5\t880000001\n2\t11\t3\t880000002\n": "1,10,5 2,11,3",
		"user,movie,rating,year\n1,10,5,1995\n2,11,3,1997\n1,12,4,2001\n":                                         "1,10,5 1,12,4 2,11,3",
		"userId,movieId,rating,helpful\n1,2,5,1\n2,3,3,0\n":                                                       "1,2,5 2,3,3",
		"listener,track,plays\n1,4000,5\n2,7000,3\n1,7000,1\n":                                                    "1,4000,5 1,7000,1 2,7000,3",
		"user,thing,rating,date\nu,1,3,2020-01-12\nu,2,5,2020-01-06\n":                                            "u,1,3 u,2,5",
		"user,thing,rating\nu,1,3\nv,2,5\n":                                                                       "u,1,3 v,2,5",
		",who,what,points\n0,7,201,3\n1,7,202,5\n":                                                                "7,201,3 7,202,5",
		"userID,placeID,rating,food_rating\nU1,100,2,2\nU1,101,1,2\n":                                             "U1,100,2 U1,101,1",
		"song,listener,plays\n10,1,5\n10,2,3\n11,1,1\n":                                                           "1,10,5 1,11,1 2,10,3",
		"review_id,user_id,business_id,stars,useful\nr1,u,a,5,0\nr2,v,a,3,2\n":                                    "u,a,5 v,a,3",
		"user,movie,points\n1,1,5\n2,1,3\n1,2,4\n":                                                                "1,1,5 1,2,4 2,1,3",
		// Wide files that have been taken for long ones.
		"name,Product,Score,Price\na,1,2,3\nb,4,,\n": "a,Price,3 a,Product,1 a,Score,2 b,Product,4",
		"Zeit,x,y\n43832.25,1,2\n43832.5,3,\n":       "43832.5,x,3 43832.25,x,1 43832.25,y,2", // a date in a workbook
		",name,x,y\n0,a,1,2\n1,b,3,\n":               "a,x,1 a,y,2 b,x,3",
		// Pairs.
		"user_id,item_id\n1,10\n1,11\n2,10\n1,10\n": "1,10,1 1,11,1 2,10,1",
		"1 10\n2 11\n": "1,10,1 2,11,1",
		"item,date,user\na,2024-01-31,u\nb,2024-02-01,u\n": "u,a,1 u,b,1",
		"source,target\n1,10\n1,11\n":                      "1,10,1 1,11,1",
		`{"reviewerID": "A", "asin": "B", "overall": 5.0, "image": ["x"]}` + "\n" + `{"overall": 2, "asin": "B", "reviewerID": "C", "vote": NaN}`: "A,B,5 C,B,2",
		// Numbers that only look like codes, and ids that have lost no digit.
		`"User-ID";"ISBN";"Book-Rating"` + "\n1;04X;0\n2;015;5\n3;N1;7\n": "1,04X,0 2,015,5 3,N1,7",
		"u,a,-1\nu,b,1\n": "u,a,-1 u,b,1", "u,a,-2\nu,b,0\nu,c,2\n": "u,a,-2 u,b,0 u,c,2", "u,a,1\nu,b,2\nu,c,8\nu,d,9\n": "u,a,1 u,b,2 u,c,8 u,d,9",
		"u,a,21\nu,b,60\nu,c,98\nu,d,99\n": "u,a,21 u,b,60 u,c,98 u,d,99", "u,a,-9\nu,b,0\nu,c,8\nu,d,10\n": "u,a,-9 u,b,0 u,c,8 u,d,10",
		"1e+05,1.2345E+04,1\n7,8,2\n": "1e+05,1.2345E+04,1 7,8,2",
	} {
		wantRatings(t, text, RatingsOptions{}, want)
	}
}

// Each file is refused, and the last flags in the message then read it rightly.
func TestDoubtfulFilesAreRefusedWithTheFlagsThatSettleThem(t *testing.T) {
	advice := regexp.MustCompile(`as in --layout (\w+) --columns (\S+)`)
	for _, c := range []struct{ text, cause, want string }{
		{"user_id,song_id,play_count,year\n1,10,5,2001\n1,11,3,2002\n", `2: "song_id"`, "1,10,5 1,11,3"},
		{"user,item,label,time,sex,age\n1,10,2,964138229,F,25\n2,11,4,964138230,M,35\n", "which column is the rating", "1,10,2 2,11,4"},
		{"a,b,c,d\n1,100,2,7\n1,101,3,9\n", "do not show which columns", "1,100,2 1,101,3"},

		{"title,critic,rating\nAlien,ann,5\nAlien,bob,3\nDune,ann,1\n", "seems to name items", "ann,Alien,5 ann,Dune,1 bob,Alien,3"},
		{"u,a,The Band,7\nv,b,Others,4\nv,a,The Band,9\n", "It has no header", "u,a,7 v,a,9 v,b,4"},
		{"0,70,200,3\n1,70,210,5\n2,90,200,1\n3,80,210,2\n", "no header says", "70,200,3 70,210,5 80,210,2 90,200,1"},
		{"0,1,2\n196,242,3\n186,302,1\n", "could be a header", "186,302,1 196,242,3"},
		{"time,visitor,event,item,order_id\n1,u,view,a,\n2,u,buy,b,17\n", "which column is the rating", "u,a,1 u,b,1"},

		{"user,Books,Games,Music,Value\na,1,2,3,5\nb,4,,,2\n", "names also suit a long file", "a,Books,1 a,Games,2 a,Music,3 a,Value,5 b,Books,4 b,Value,2"},
		{"user,Image,Overall\na,1,2\nb,4,3\n", "no user has two rows", "a,Image,1 a,Overall,2 b,Image,4 b,Overall,3"},
		{"w,x,y,z\n4.5,1,2,\n3.5,,5,4\n", "seems to hold ratings, not ids", "1,w,4.5 1,x,1 1,y,2 2,w,3.5 2,y,5 2,z,4"},
		{"ResponseId,Finished,x,y\nR1,1,5,3\nR2,1,4,\n", `("Finished") does not seem`, "R1,x,5 R1,y,3 R2,x,4"},
		{"Timestamp,Age,x,y\n1/2/2020,19,5,3\n1/3/2020,23,4,\n", `column 2 ("Age") does not seem`, "1/2/2020,x,5 1/2/2020,y,3 1/3/2020,x,4"},
		{"user,x,y,Average\na,5,3,4\nb,4,,4\n", `column 4 ("Average") does not seem`, "a,x,5 a,y,3 b,x,4"},
		{"user,x,y,z,Schnitt\na,5,3,1,3\nb,4,,2,3\nc,1,,4,2.5\n", `column 5 ("Schnitt") does not seem`, "a,x,5 a,y,3 a,z,1 b,x,4 b,z,2 c,x,1 c,z,4"},
		{"user,x,Alter,y,PLZ,z\na,5,31,3,10115,\nb,1,45,,80331,2\n", `column 3 ("Alter") does not seem`, "a,x,5 a,y,3 b,x,1 b,z,2"},
		{"user,Response ID,x,y\na,1,5,3\nb,2,4,\n", `("Response ID") does not seem`, "a,x,5 a,y,3 b,x,4"},
		{"1\t13\t889906597\n1\t18\t876198783\n", "column 3 does not seem to hold ratings", "1,13,1 1,18,1"},
		{"user,item,year\n1,13,1999\n1,18,2001\n", `column 3 ("year") does not seem`, "1,13,1 1,18,1"},

		{"title,ann,bob\nAlien,5,\nDune,4,1\n", "seems to name items", "ann,Alien,5 ann,Dune,4 bob,Dune,1"},
		{"movieId,ann,bob,cy\n1,5,,\n2,4,1,\n", "seems to name items", "ann,1,5 ann,2,4 bob,2,1"},
		{",Film,ann,bob\n0,Alien,5,\n1,Dune,4,1\n", "seems to name items", "ann,Alien,5 ann,Dune,4 bob,Dune,1"},
		{"Product name,7,8\nsoap,5,\ntea,4,1\n", "seems to name items", "7,soap,5 7,tea,4 8,tea,1"},
	} {
		_, err := ReadRatings(filetest.Saved(t, c.text), RatingsOptions{})
		filetest.WantError(t, c.text, err, c.cause+"...data.layout and data.columns")
		if all := advice.FindAllStringSubmatch(fmt.Sprint(err), -1); all == nil {
			t.Errorf("%q: there are no flags in %v", c.text, err)
		} else {
			wantRatings(t, c.text, RatingsOptions{Layout: all[len(all)-1][1], Columns: strings.Trim(all[len(all)-1][2], "'")}, c.want)
		}
	}
}

// Advice on something else must not let a file be misread.
func TestOtherOptionsSettleNoLayout(t *testing.T) {
	for _, text := range []string{
		"user_id,song_id,play_count,year\n1,10,5,2001\n1,11,3,2002\n", "who,what,n,m\n1,2,5,1\n1,3,3,2\n", "user,Age,Alien\na,19,5\nb,23,4\n",
		"user,Books,Games,Value\na,1,2,3\na,4,5,1\n", "user,Alien\na,1\nb,2\n",
		"who,what,n,m\n" + manyUsers("x,1,2") + "u1,y,3,4\n",
		"user,rating,comment\nann,1," + strings.Join(NumberedIDs("c", 30), "\nann,2,") + "\n",
		"Alien,Brazil\n" + strings.Repeat("1,2\n2,1\n", 10), "Alien,Brazil,Dune\n" + strings.Repeat("1,2,5\n2,1,3\n", 10),
	} {
		_, err := ReadRatings(filetest.Saved(t, text), RatingsOptions{Duplicates: "mean", Range: [2]float64{0, 3000}})
		filetest.WantError(t, text, err, "cannot tell what the columns hold")
	}
	_, err := ReadRatings(filetest.Saved(t, "x,y,z,w\n"+strings.Repeat("1,2,5,4\n2,1,3,3\n", 10)), RatingsOptions{})
	filetest.WantError(t, "a grid with no ids", err, "--layout wide --columns user=none,rating=x..w")
	_, err = ReadRatings(filetest.Saved(t, "user,Age,x,y\na,19,5,3\n"), RatingsOptions{Layout: "wide"})
	filetest.WantError(t, "--layout wide", err, `("Age") does not seem`)
}

func TestColumnsAndLayout(t *testing.T) {
	for _, c := range []struct{ text, layout, columns, want string }{
		{"n,film,uid\n5,a,u\n3,b,u\n", "", "user=uid,item=film,rating=1", "u,a,5 u,b,3"},
		{"n,what,who\n5,7,1\n3,8,2\n", "", " USER = 3, item=2, rating=1", "1,7,5 2,8,3"},
		{"5,a,u\n3,b,u\n", "", "user=3,item=2,rating=1", "u,a,5 u,b,3"},
		{"Survey\nwho;what;\"a,b+c\";d\nu;a;5;1\nu;b;3;2\n", "", `user=Who,item=what,rating="a,b+c"`, "u,a,5 u,b,3"},
		{"0,1,2\n7,8,5\n7,9,3\n", "", `user="0",item="1",rating="2"`, "7,8,5 7,9,3"},
		{"user,item,rating\nu,a,5\nu,b,3\n", "", "user=item,item=user", "a,u,5 b,u,3"},
		{"user,item,rating\nu,a,5\nu,b,3\n", "", "rating=none", "u,a,1 u,b,1"},
		{"user,Image,Overall\na,1,2\nb,4,3\n", "wide", "", "a,Image,1 a,Overall,2 b,Image,4 b,Overall,3"},
		{"user,x,y\na,1,2\nb,4,3\n", "long", "", "a,1,2 b,4,3"},
		{"user,Age,x,y\na,1,2,3\n", "", "rating=Age+y", "a,Age,1 a,y,3"},
		{"2,5,3,\n1,,,4\n", "wide", "user=none,rating=2..4", "1,1,5 1,2,3 2,3,4"},
	} {
		wantRatings(t, c.text, RatingsOptions{Layout: c.layout, Columns: c.columns}, c.want)
	}
	wantRatings(t, "user,x,y,z\na,1,2,\na,3,,4\n", RatingsOptions{Duplicates: "last"}, "a,x,3 a,y,2 a,z,4")
	for columns, want := range map[string]string{
		"usr=1": `did you mean "user"?`, "user": "expected a role, = and", "user=0": "its position from 1", "user=1,user=2": "names user twice",
		"user=4": "no such column", "user=uid": `no column has that name...1: "user"`, "user=1,item=1": "to both", "user=1..2": "takes one",
	} {
		_, err := ReadRatings(filetest.Saved(t, "user,item,rating\nu,a,5\nu,b,3\n"), RatingsOptions{Columns: columns})
		filetest.WantError(t, columns, err, "data.columns (--columns)..."+want)
	}
}

func TestCodesForNotRatedAreRefused(t *testing.T) {
	for _, c := range [][2]string{
		{"1 10 -1 5 8", "-1"}, {"1 2 3 5 98 99", "98,99"}, {"0 3 5 -1", "-1"}, {"1 4 7 -8 -9", "-9,-8"}, {"-9.5 0 5 10 97 98 99", "97,98,99"},
		{"1 5 9 10 999 99", "99,999"}, {strings.Repeat("1 2 3 4 5 ", 4) + "8 9", "8,9"},
	} {
		text := ""
		for i, x := range strings.Fields(c[0]) {
			text += fmt.Sprintf("u,%d,%s\n", i, x)
		}
		_, err := ReadRatings(filetest.Saved(t, text), RatingsOptions{})
		filetest.WantError(t, c[0], err, "data.missing_values (--missing-values="+c[1]+")...data.range (--range)")
		if _, err := ReadRatings(filetest.Saved(t, text), RatingsOptions{MissingValues: strings.Split(c[1], ",")}); err != nil {
			t.Errorf("%s, as advised: %v", c[0], err)
		}
	}
}

func TestRoundedIDsAreRefused(t *testing.T) {
	for _, text := range []string{"user,item,rating\na,9.78E+12,1\n", "1,23457E+11;a;1\n", "user,x,1E+15\na,1,2\n", "user,x,y\n7.65611980E+16,1,2\n"} {
		_, err := ReadRatings(filetest.Saved(t, text), RatingsOptions{})
		filetest.WantError(t, text, err, "a spreadsheet has rounded")
	}
}

func TestTimes(t *testing.T) {
	for _, c := range []struct {
		text string
		opt  RatingsOptions
		want []float64
	}{
		{"v\ta\t1\t881250949\nu\tb\t2\t891717742\nu\tc\t\t1e9\nu\ta\t3\t878887116\n", RatingsOptions{}, []float64{878887116, 891717742, 881250949}},
		{"u,a,1,1970-01-02\nu,b,2,1970-01-01 00:01:00.5\nu,c,2,1970-01-01T01:00+01:00\n", RatingsOptions{}, []float64{86400, 60.5, 0}},
		{"user,item,rating,when\nu,a,1,1700000000000000000\nu,b,2,2.5\n", RatingsOptions{Columns: "time=when"}, []float64{1.7e18, 2.5}},
		{"user,item,rating,time\nu,a,1,7\nu,a,2,5\nu,b,3,1\n", RatingsOptions{Duplicates: "first"}, []float64{7, 1}},
		{"user,item,rating,time\nu,a,1,7\nu,a,2,5\nu,b,3,1\n", RatingsOptions{Duplicates: "last"}, []float64{5, 1}},
		{"user,item,rating,time\nu,a,1,5\nu,a,2,7\nu,a,3,6\nu,b,3,1\n", RatingsOptions{Duplicates: "mean"}, []float64{7, 1}},
		{"user,item,time\nu,a,7\nu,a,5\nu,a,6\n", RatingsOptions{}, []float64{5}},
	} {
		c.opt.Times = true
		if got, err := ReadRatings(filetest.Saved(t, c.text), c.opt); err != nil || !slices.Equal(got.Times, c.want) {
			t.Errorf("%q: got %v and %v, want %v", c.text, got, err, c.want)
		}
	}
	const header = "user,item,rating,date\nu,a,1,2024-01-31\n"
	for text, want := range map[string]string{
		"u,a,1\nu,b,2\n": "a temporal split needs times", "user,a,b\nu,1,2\n": "a wide file has none",
		header + "u,b,2,01/02/2024\n": "line 3, column 4...neither a number nor an ISO date", header + "u,b,2,\n": "line 3", header + "u,b,2,20240201\n": "both numbers and dates",
	} {
		_, err := ReadRatings(filetest.Saved(t, text), RatingsOptions{Times: true})
		filetest.WantError(t, text, err, want)
		if got, err := ReadRatings(filetest.Saved(t, text), RatingsOptions{}); err != nil || got.Times != nil {
			t.Errorf("%q, without times: %v", text, err)
		}
	}
}

func TestATestFileSharesIDsAndScale(t *testing.T) {
	train := filetest.Saved(t, "user,item,rating\nbob,b,1\nbob,c,3\ncy,b,5\n")
	got, err := ReadRatings(train, RatingsOptions{Test: filetest.Saved(t, "cy\tc\t2\nann\ta\t6\n")})
	want := &Ratings{Users: []string{"ann", "bob", "cy"}, Items: []string{"a", "b", "c"}, Range: [2]float64{1, 5},
		Cells: &algos.Sparse{Rows: 3, Cols: 3, Start: []int{0, 0, 2, 3}, Index: []int32{1, 2, 1}, Value: []float32{0, 0.5, 1}},
		Test:  &algos.Sparse{Rows: 3, Cols: 3, Start: []int{0, 1, 1, 2}, Index: []int32{0, 2}, Value: []float32{1.25, 0.25}}}
	if diff := cmp.Diff(want, got, butSummary); err != nil || diff != "" || !strings.Contains(got.Summary, "with 1 user and 1 item that training lacks") {
		t.Errorf("error %v, difference %s, summary %+v", err, diff, got)
	}
	for text, want := range map[string]string{
		"ann,a,1\nbob,c,4\n": `line 2: user "bob" also rates item "c" on line 3 of the training file`,
		"ann,a,99\n":         "line 1, column 3: 99 is far from", "ann,a\n": "only pairs", "user,item,rating\n": "found no ratings",
	} {
		_, err := ReadRatings(train, RatingsOptions{Test: filetest.Saved(t, text)})
		filetest.WantError(t, text, err, want)
	}
}

// A test file that leaves one rating out for each user looks wide by itself.
func TestATestFileHasTheLayoutOfItsTrainingFile(t *testing.T) {
	got, err := ReadRatings(filetest.Saved(t, "who,what,points\n1,1,5\n1,2,1\n2,2,3\n"), RatingsOptions{Test: filetest.Saved(t, "who,what,points\n1,3,2\n2,1,4\n")})
	if err != nil || !slices.Equal(got.Items, []string{"1", "2", "3"}) || !slices.Equal(got.Test.Value, []float32{0.25, 0.75}) {
		t.Errorf("got %+v and %v", got, err)
	}
}

func FuzzColumns(f *testing.F) {
	for _, seed := range []string{"user=uid,rating=3", `item="a,b"+2..c,user=none`, "time=4,rating=2..3"} {
		f.Add(seed, "uid,b,c,d\nu,1,2,3\nv,4,5,1\n", uint8(0))
		f.Add(seed, "7,1,2,3\n", uint8(2))
	}
	path := filetest.Saved(f, "")
	f.Fuzz(func(t *testing.T, columns, text string, layout uint8) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Skip(err)
		}
		got, err := ReadRatings(path, RatingsOptions{Columns: columns, Layout: Layouts[layout%3], Times: layout > 127})
		if err == nil && slices.ContainsFunc(got.Cells.Value, func(x float32) bool { return !(x >= 0 && x <= 1) }) {
			t.Errorf("values beyond 0 to 1: %v", got.Cells.Value)
		}
		if got, err := ReadImages(ImageFiles{Table: path, Columns: columns}); err == nil && len(got.Corpus.Features.Data) != len(got.Images)*len(got.Features) {
			t.Errorf("the features do not fill the table: %+v", got.ImageTable)
		}
		if got, err := ReadImages(ImageFiles{Trace: path, TraceColumns: columns, Times: layout > 127}); err == nil && len(got.Trace.Patterns) == 0 {
			t.Error("a trace has no queries")
		}
	})
}

package table_test

import (
	"testing"

	"github.com/cbirlab/cbirlab/internal/table"
	"github.com/cbirlab/cbirlab/internal/table/tabletest"
)

// Whatever is read as a trials.csv must come back the same once it is written.
func FuzzTrials(f *testing.F) {
	c, err := tabletest.Parse("repeats = 2\nsweep.data.x = [1, 2.5]")
	if err != nil {
		f.Fatal(err)
	}
	f.Add("data.x,method,repeat,scope,metric,value\n1,a,0,all,error,5\n2.50,b,1,20,error,\n")
	f.Add("value;metric;scope;repeat;method;data.x\r\n-1,5e-3;error;all;1;a;2,5\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		first, err := readTrials(t, text, c)
		if err != nil || first.Count(table.Done) == 0 {
			return
		}
		want := trialsText(t, first)
		if again, err := readTrials(t, want, c); err != nil || trialsText(t, again) != want {
			t.Errorf("%v\n%s", err, want)
		}
	})
}

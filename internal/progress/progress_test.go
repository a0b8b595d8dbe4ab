package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestALongStepShowsLife(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		m := Start(&out, "slow", 4)
		time.Sleep(12 * time.Second)
		m.Add(1)
		time.Sleep(8 * time.Second)
		m.Stop()
		time.Sleep(time.Hour)
		if want := "slow: 0 of 4 after 5s\nslow: 0 of 4 after 11s\nslow: 1 of 4 after 17s, 50s left\n"; out.String() != want {
			t.Errorf("got %q, want %q", &out, want)
		}
	})
}

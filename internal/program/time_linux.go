package program

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// processorTime returns the time used so far by a process and all its
// descendants, as proc(5) gives it. One that has just ended counts as 0.
func processorTime(pid int) (total time.Duration) {
	const tick = 10 * time.Millisecond
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 15 {
		return 0
	}
	for _, text := range fields[11:15] { // utime, stime, cutime and cstime
		ticks, _ := strconv.Atoi(text)
		total += time.Duration(ticks) * tick
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for text := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(text)
			total += processorTime(child)
		}
	}
	return total
}

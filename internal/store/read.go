package store

import (
	"bufio"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/internal/program"
	"github.com/cbirlab/cbirlab/internal/table"
)

const (
	partSuffix  = ".log"
	longestLine = 256 << 20
)

// Stored is what a folder holds of one config.
type Stored struct {
	Table      *table.Table
	Foreign    int // finished records that belong to another config or build
	OtherBuild int // those among them that belong to another build
	Damaged    int // lines that were skipped

	loaded    map[string][]program.Loaded // by Folder.codeID
	divisions map[int]bool                // the numbers of shards into which this config has been cut
	ended     map[Shard]bool              // the shards that ran to their end
}

// Read collects the folder's records. A record that is stored twice counts
// once, and a finished run displaces a failed one.
func (f *Folder) Read() (*Stored, error) {
	r := reader{Folder: f, points: positions(f.id.points), methods: map[string][]int{},
		Stored: &Stored{Table: table.New(f.Config), loaded: map[string][]program.Loaded{}, divisions: map[int]bool{}, ended: map[Shard]bool{}}}
	for runner, ids := range f.id.methods {
		for id := range positions(ids) {
			r.methods[id] = append(r.methods[id], runner)
		}
	}
	entries, err := os.ReadDir(filepath.Join(f.Dir, PartsDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, partSuffix) && !strings.HasPrefix(name, ".") && !entry.IsDir() {
			if err := r.readPart(filepath.Join(f.Dir, PartsDir, name)); err != nil {
				return nil, err
			}
		}
	}
	return r.Stored, nil
}

// MissingShards lists the shards that did not run to their end, among every
// division of this config that the folder has seen.
func (s *Stored) MissingShards() []Shard {
	var missing []Shard
	for _, count := range slices.Sorted(maps.Keys(s.divisions)) {
		for index := 1; index <= count; index++ {
			if shard := (Shard{Index: index, Count: count}); !s.ended[shard] {
				missing = append(missing, shard)
			}
		}
	}
	return missing
}

// positions inverts ids. Two points or methods with one definition share an id.
func positions(ids []string) map[string][]int {
	at := make(map[string][]int, len(ids))
	for i, id := range ids {
		at[id] = append(at[id], i)
	}
	return at
}

type reader struct {
	*Folder
	*Stored
	points, methods map[string][]int
}

func (r *reader) readPart(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 1<<16), longestLine)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if len(data) == longestLine && !bytes.Contains(data, []byte{'\n'}) { // rubbish, such as a run of zeros
			return len(data), data, nil
		}
		return bufio.ScanLines(data, atEOF)
	})

	var shard Shard
	foreign, otherBuild := r.Foreign, false
	for lines.Scan() {
		body, ok := unseal(lines.Bytes())
		rest := fields(body)
		switch kind := string(rest.next()); {
		case ok && kind == lineBegin:
			plan, build := string(rest.next()), string(rest.next())
			otherBuild = build != r.Manifest.Build
			if plan == r.Plan() {
				shard, _ = ParseShard(string(rest)) // an undivided run is not a shard
				r.divisions[shard.Count] = true
			}
		case ok && kind == lineEnd:
			r.ended[shard] = true
		case ok && kind == lineLoaded && r.takeLoaded(rest):
		case ok && kind == lineDone && r.take(rest, table.Done):
		case ok && kind == lineFailed && r.take(rest, table.Failed):
		default:
			r.Damaged++
		}
	}
	if otherBuild {
		r.OtherBuild += r.Foreign - foreign
	}
	return lines.Err()
}

// take puts a record into the table if it belongs there, and reports whether it
// could be read.
func (r *reader) take(rest fields, state table.State) bool {
	points, id := r.points[string(rest.next())], rest.next()
	methods := r.methods[string(id)]
	repeat, err := strconv.Atoi(string(rest.next()))
	if err != nil || repeat < 0 {
		return false
	}
	if points == nil || methods == nil || repeat >= r.Config.Repeats {
		if state == table.Done {
			r.Foreign++
		}
		return true
	}
	run, ok := parseRun(rest, state, r.Config.Study)
	for _, point := range points {
		for _, method := range methods {
			if known := &r.Table.Runs(point, method)[repeat]; ok && known.State < state && r.id.method(point, method) == string(id) {
				*known = run
			}
		}
	}
	return ok
}

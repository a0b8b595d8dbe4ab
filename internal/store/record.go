package store

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"math"
	"slices"
	"strconv"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

// A file in parts/ is a series of lines. Each begins with the CRC-32 of the rest,
// so a torn or damaged line is skipped and its neighbours still count:
//
//	CRC begin PLAN BUILD SHARD
//	CRC done POINT METHOD REPEAT SECONDS metric=value metric@axis,axis=value ...
//	CRC failed POINT METHOD REPEAT SECONDS
//	CRC loaded CODE {"file NAME":"HASH","package NAME":"HASH"}
//	CRC end
//
// On real data a value is followed by its left-out values, each after a "/". Why
// a run failed is not stored, since a program's messages may hold secrets. Format 1
// has that text after SECONDS, and it is never read.
const (
	lineBegin  = "begin"
	lineDone   = "done"
	lineFailed = "failed"
	lineLoaded = "loaded"
	lineEnd    = "end"
)

// seal appends body to lines as one line with its checksum.
func seal(lines, body []byte) []byte {
	var sum [4]byte
	binary.BigEndian.PutUint32(sum[:], crc32.ChecksumIEEE(body))
	return append(append(append(hex.AppendEncode(lines, sum[:]), ' '), body...), '\n')
}

// unseal returns the body of a whole, undamaged line.
func unseal(line []byte) (body []byte, ok bool) {
	var sum [4]byte
	if len(line) <= 2*len(sum) {
		return nil, false
	}
	_, err := hex.Decode(sum[:], line[:2*len(sum)])
	body = line[2*len(sum)+1:]
	return body, err == nil && binary.BigEndian.Uint32(sum[:]) == crc32.ChecksumIEEE(body)
}

// fields walks through the space-separated fields of a line.
type fields []byte

func (f *fields) next() []byte {
	field, rest, _ := bytes.Cut(*f, []byte{' '})
	*f = rest
	return field
}

// appendRecord appends the body of a run's line.
func appendRecord(b []byte, declared *config.Study, point, method string, repeat int, run *table.Run) []byte {
	kind := lineDone
	if run.State == table.Failed {
		kind = lineFailed
	}
	for _, field := range [...]string{kind, point, method} {
		b = append(append(b, field...), ' ')
	}
	b = append(strconv.AppendInt(b, int64(repeat), 10), ' ')
	b = strconv.AppendFloat(b, run.Seconds, 'g', -1, 64)
	if run.State == table.Failed {
		return b
	}
	for _, s := range run.Scores {
		b = append(append(b, ' '), declared.Metrics[s.Metric].Name...)
		if s.At != [study.MaxAxes]int32{} {
			b = strconv.AppendInt(append(b, '@'), int64(s.At[0]), 10)
			b = strconv.AppendInt(append(b, ','), int64(s.At[1]), 10)
		}
		b = strconv.AppendFloat(append(b, '='), s.Value, 'g', -1, 64)
		for _, x := range s.LeftOut {
			b = strconv.AppendFloat(append(b, '/'), x, 'g', -1, 64)
		}
	}
	return b
}

// parseRun reads the fields of a record from SECONDS on.
func parseRun(rest fields, state table.State, declared *config.Study) (table.Run, bool) {
	seconds, err := strconv.ParseFloat(string(rest.next()), 64)
	run := table.Run{State: state, Seconds: seconds}
	if state == table.Failed {
		return run, err == nil
	}
	run.Scores = make([]table.Score, 0, bytes.Count(rest, []byte{'='}))
	for err == nil && len(rest) > 0 {
		name, value, _ := bytes.Cut(rest.next(), []byte{'='})
		name, axes, _ := bytes.Cut(name, []byte{'@'})
		s := table.Score{Metric: int32(declared.Metric(string(name)))}
		for axis := 0; len(axes) > 0 && axis < study.MaxAxes && err == nil; axis++ {
			var digits []byte
			var at int64
			digits, axes, _ = bytes.Cut(axes, []byte{','})
			at, err = strconv.ParseInt(string(digits), 10, 32)
			s.At[axis] = int32(at)
		}
		if err != nil || s.Metric < 0 {
			return run, false
		}
		if !parseValues(value, &s) {
			return run, false
		}
		run.Scores = append(run.Scores, s)
	}
	slices.SortFunc(run.Scores, table.CompareScores)
	return run, err == nil
}

// parseValues reads a score's value and any left-out values.
func parseValues(text []byte, s *table.Score) (ok bool) {
	ok = true
	next := func() float64 {
		var digits []byte
		digits, text, _ = bytes.Cut(text, []byte{'/'})
		x, err := strconv.ParseFloat(string(digits), 64)
		ok = ok && err == nil && !math.IsInf(x, 0)
		return x
	}
	s.Value = next()
	if len(text) > 0 {
		s.LeftOut = make([]float64, table.Groups)
		for group := range s.LeftOut {
			s.LeftOut[group] = next()
		}
	}
	return ok && len(text) == 0
}

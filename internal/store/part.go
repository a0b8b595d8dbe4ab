package store

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/cbirlab/cbirlab/internal/table"
)

// How long a finished record may wait before it is safe from a kill, and from a
// power cut.
const (
	flushEvery = 50 * time.Millisecond
	syncEvery  = time.Second
)

// Part is the file in parts/ to which one process appends. It is safe for
// concurrent use.
type Part struct {
	folder  *Folder
	file    partFile
	stop    chan struct{}
	stopped chan struct{}

	mu      sync.Mutex
	body    []byte
	pending []byte
	err     error
}

type partFile interface {
	io.WriteCloser
	Sync() error
}

// Append starts a new part in a folder that has been claimed.
func (f *Folder) Append(shard Shard) (*Part, error) {
	name := "run-"
	if shard.Count > 0 {
		name = fmt.Sprintf("shard-%d-of-%d-", shard.Index, shard.Count)
	}
	path := filepath.Join(f.Dir, PartsDir, name+rand.Text()[:16]+partSuffix)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return f.start(file, shard), nil
}

func (f *Folder) start(file partFile, shard Shard) *Part {
	p := &Part{folder: f, file: file, stop: make(chan struct{}), stopped: make(chan struct{})}
	p.pending = seal(nil, fmt.Appendf(nil, "%s %s %s %s", lineBegin, f.Plan(), f.Manifest.Build, shard))
	go p.keepFlushing()
	return p
}

// Add stores a finished or failed run. Once a write has failed it returns that error.
func (p *Part) Add(point, method, repeat int, run *table.Run) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	f := p.folder
	p.body = appendRecord(p.body[:0], f.Config.Study, f.id.points[point], f.id.method(point, method), repeat, run)
	p.pending = seal(p.pending, p.body)
	return p.err
}

// Close writes what is pending. If ended, it records that the process went
// through all of its share.
func (p *Part) Close(ended bool) error {
	close(p.stop)
	<-p.stopped
	if ended {
		p.mu.Lock()
		p.pending = seal(p.pending, []byte(lineEnd))
		p.mu.Unlock()
	}
	p.flush(nil)
	p.note(p.file.Sync())
	p.note(p.file.Close())
	return p.err
}

func (p *Part) keepFlushing() {
	defer close(p.stopped)
	tick := time.NewTicker(flushEvery)
	defer tick.Stop()
	var spare []byte
	synced, unsynced := time.Now(), false
	for {
		select {
		case <-p.stop:
			return
		case <-tick.C:
		}
		spare = p.flush(spare)
		unsynced = unsynced || len(spare) > 0
		if unsynced && time.Since(synced) >= syncEvery {
			p.note(p.file.Sync())
			synced, unsynced = time.Now(), false
		}
	}
}

// flush writes the pending lines, leaves spare in their place, and returns them.
// Workers go on adding while the disk is busy.
func (p *Part) flush(spare []byte) []byte {
	p.mu.Lock()
	lines, failed := p.pending, p.err != nil
	p.pending = spare[:0]
	p.mu.Unlock()
	if len(lines) > 0 && !failed {
		_, err := p.file.Write(lines)
		p.note(err)
	}
	return lines
}

// note keeps the first error.
func (p *Part) note(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil && p.err == nil {
		p.err = fmt.Errorf("cannot store results: %w. What was stored before is whole, and the next run goes on from there", err)
	}
}

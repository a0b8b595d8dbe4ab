// Package gallery writes search results as one HTML page that holds its own
// thumbnails.
package gallery

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/jpeg"
	"io"
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/image/draw"
)

const (
	// MaxPhotos is the most photos on a page.
	MaxPhotos = 5000
	side      = 320 // pixels along a thumbnail's longer side
)

//go:embed page.html
var pageText string

// Page holds the results of some queries.
type Page struct {
	Ranker   string
	Score    string // words that complete "A score is"
	Dir      string // where the page is saved; its links to the photos start there
	Sections []Section

	thumbnails map[string]template.URL // by path; "" if it could not be read
	photos     int
}

// Section is one query with its results, best first.
type Section struct {
	Query   Photo
	Note    string
	Results []Photo
}

// Photo is one picture with its caption.
type Photo struct{ ID, Path, Note string }

// Add appends a section, if there is room.
func (p *Page) Add(s Section) error {
	p.photos += 1 + len(s.Results)
	if p.photos > MaxPhotos {
		return fmt.Errorf("a page shows at most %d photos, which %d queries have filled", MaxPhotos, len(p.Sections))
	}
	p.Sections = append(p.Sections, s)
	return nil
}

// MakeThumbnails reads each photo once, one at a time. It returns an error for
// each that the page will show without a picture.
func (p *Page) MakeThumbnails(read func(path string) (image.Image, error)) (missing []error) {
	p.thumbnails = map[string]template.URL{}
	for _, s := range p.Sections {
		for _, photo := range append([]Photo{s.Query}, s.Results...) {
			if _, done := p.thumbnails[photo.Path]; done {
				continue
			}
			picture, err := thumbnail(photo.Path, read)
			p.thumbnails[photo.Path] = picture
			if err != nil {
				missing = append(missing, err)
			}
		}
	}
	return missing
}

func thumbnail(path string, read func(string) (image.Image, error)) (template.URL, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("there is no file %s", path)
	}
	photo, err := read(path)
	if err != nil {
		return "", err
	}
	fitted := func(longest int) *image.RGBA {
		size := photo.Bounds().Size()
		size = size.Mul(min(longest, max(size.X, size.Y))).Div(max(size.X, size.Y))
		canvas := image.NewRGBA(image.Rect(0, 0, max(1, size.X), max(1, size.Y)))
		draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
		return canvas
	}
	// Sampling first bounds the work on a large photo; averaging then smooths it.
	sampled, small := fitted(3*side), fitted(side)
	draw.NearestNeighbor.Scale(sampled, sampled.Rect, photo, photo.Bounds(), draw.Over, nil)
	draw.BiLinear.Scale(small, small.Rect, sampled, sampled.Rect, draw.Src, nil)
	var encoded bytes.Buffer
	err = jpeg.Encode(&encoded, small, nil)
	return template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(encoded.Bytes())), err
}

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"thumbnail": func(path string) template.URL { return p.thumbnails[path] },
		"link":      p.link,
	}).Parse(pageText)
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}

// link returns the URL of a photo, relative to the page. It is "" if there is no
// such URL, as from one Windows drive to another.
func (p *Page) link(path string) string {
	dir, _ := filepath.Abs(p.Dir)
	path, _ = filepath.Abs(path)
	relative, _ := filepath.Rel(dir, path)
	return (&url.URL{Path: filepath.ToSlash(relative)}).String()
}

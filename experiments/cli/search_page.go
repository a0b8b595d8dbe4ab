package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/cli/internal/gallery"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/sim/photos"
)

// addToPage adds one query and its results to the page of --html.
func (r *searchRun) addToPage(name string, q retrieval.ImageQuery, hits []retrieval.Hit, searched string) error {
	section := gallery.Section{Query: gallery.Photo{ID: filepath.Base(name), Path: name, Note: "a new photo"}, Note: searched}
	if q.Image >= 0 {
		section.Query = r.photo(q.Image)
	}
	for _, hit := range hits {
		photo := r.photo(hit.Image)
		photo.Note += fmt.Sprintf(" · score %.3g", hit.Score+0)
		section.Results = append(section.Results, photo)
	}
	return r.page.Add(section)
}

// photo returns an image of the table as the page shows it.
func (r *searchRun) photo(image int) gallery.Photo {
	id := r.Table.Images[image]
	p := gallery.Photo{ID: id, Note: r.databaseOf(image)}
	if filepath.IsAbs(id) { // its folders are no business of the page's readers
		p.ID = filepath.Base(id)
	}
	places := r.placesOf(id)
	p.Path = places[0]
	for _, path := range places {
		if _, err := os.Stat(path); err == nil {
			p.Path = path
			break
		}
	}
	return p
}

// placesOf returns the paths at which the photo of an id may lie, the likeliest first.
func (r *searchRun) placesOf(id string) []string {
	switch {
	case filepath.IsAbs(id):
		// The photos may have been moved to --photos since the table was made.
		places, parts := []string{id}, strings.Split(filepath.ToSlash(id), "/")
		for from := 1; from < len(parts) && r.photos != ""; from++ {
			places = append(places, filepath.Join(r.photos, filepath.Join(parts[from:]...)))
		}
		return places
	case r.photos != "":
		return []string{filepath.Join(r.photos, id)}
	}
	return []string{id, filepath.Join(filepath.Dir(r.job.Table), id)}
}

func (r *searchRun) writePage(cmd *cobra.Command) error {
	stop := showElapsed(cmd.ErrOrStderr(), "making thumbnails")
	missing := r.page.MakeThumbnails(photos.ReadPhoto)
	stop()
	if len(missing) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "no thumbnail for %s (%v); --photos names the folder that ids are paths from\n",
			delimited.Count(len(missing), "image"), missing[0])
	}
	ranker := r.Ranker.Info()
	r.page.Ranker, r.page.Score, r.page.Dir = string(ranker.Name), ranker.Score, filepath.Dir(r.html)
	return failed(replace.File(r.html, r.page.Write))
}

package photos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

var (
	photoEndings = []string{".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".webp", ".tif", ".tiff", ".bmp"}
	// clutter is what systems leave in folders, beside hidden files.
	clutter = []string{"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin"}
)

// PhotoFolder lists the photos in a folder and below it.
type PhotoFolder struct {
	// Paths holds each photo's path, which is also its id: the folder as it was
	// given and then the rest, with forward slashes. They are in natural order.
	Paths []string
	// Subfolder gives each photo's index in Subfolders, the folders directly
	// inside the given one. A photo in none has the given folder's own name.
	Subfolder  []int
	Subfolders []string
	// Summary says in one line what was found.
	Summary string

	// Cache may name a file in which Measure keeps the features, so that it decodes
	// only the photos that are new or have changed. Reused counts the others.
	Cache  string
	Reused int

	folder     string
	unreadable []error // of the files that could not even be listed
}

// setPhotos takes the photos' paths, and the name of each one's subfolder.
func (p *PhotoFolder) setPhotos(paths, folders []string) {
	p.Paths, p.Subfolder = paths, nil
	p.Subfolders = slices.Compact(slices.SortedFunc(slices.Values(folders), dataset.CompareIDs))
	for _, name := range folders {
		at, _ := slices.BinarySearchFunc(p.Subfolders, name, dataset.CompareIDs)
		p.Subfolder = append(p.Subfolder, at)
	}
}

// FindPhotos lists a folder's photos by their endings, in any letter case. It
// follows links, and skips hidden files and other clutter. What it cannot read below
// the folder, Measure reports.
func FindPhotos(folder string) (*PhotoFolder, error) {
	whole, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	w := photoWalk{own: filepath.Base(whole), seen: map[string]bool{}, skipped: map[string]int{}}
	if err := w.walk(folder, ""); err != nil {
		return nil, cannotRead(err)
	}
	if len(w.Paths) == 0 && w.unreadable != nil {
		return nil, UnreadableError(w.unreadable)
	}
	if len(w.Paths) == 0 {
		return nil, fmt.Errorf("%s holds no JPEG, PNG, GIF, WebP, TIFF or BMP photos%s", folder, w.describeSkipped())
	}
	w.folder = folder
	w.setPhotos(w.Paths, w.names)
	w.Summary = fmt.Sprintf("%s: %s in %s%s", folder, delimited.Count(len(w.Paths), "photo"), delimited.Count(len(w.Subfolders), "folder"), w.describeSkipped())
	return &w.PhotoFolder, nil
}

func cannotRead(err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w", cause.Path, cause.Err)
	}
	return err
}

type photoWalk struct {
	PhotoFolder
	own     string          // the name of the given folder
	names   []string        // of each photo's subfolder
	seen    map[string]bool // folders by their real paths, since links can loop
	skipped map[string]int  // other files, by ending
}

func (w *photoWalk) walk(dir, subfolder string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	target, err := filepath.Abs(dir)
	if err == nil {
		target, err = filepath.EvalSymlinks(target)
	}
	if err != nil || w.seen[target] {
		return err
	}
	w.seen[target] = true
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return dataset.CompareIDs(a.Name(), b.Name()) })
	for _, entry := range entries {
		name, kind := strings.ToLower(entry.Name()), entry.Type()
		if strings.HasPrefix(name, ".") || slices.Contains(clutter, name) {
			continue
		}
		path, isPhoto := filepath.Join(dir, entry.Name()), slices.Contains(photoEndings, filepath.Ext(name))
		if kind&fs.ModeSymlink != 0 {
			if info, err := os.Stat(path); err == nil {
				kind = info.Mode()
			} else if isPhoto {
				w.unreadable = append(w.unreadable, cannotRead(err))
				continue
			}
		}
		switch {
		case kind.IsDir():
			if err := w.walk(path, cmp.Or(subfolder, entry.Name())); err != nil {
				w.unreadable = append(w.unreadable, cannotRead(err))
			}
		case !isPhoto || !kind.IsRegular():
			w.skipped[cmp.Or(filepath.Ext(name), "with no ending")]++
		case !utf8.ValidString(path):
			w.unreadable = append(w.unreadable, fmt.Errorf("%q is not named in UTF-8, and so cannot be an id; rename it", path))
		default:
			w.Paths = append(w.Paths, filepath.ToSlash(path))
			w.names = append(w.names, norm.NFC.String(cmp.Or(subfolder, w.own)))
		}
	}
	return nil
}

// describeSkipped names the commonest endings, so that photos in a format such
// as HEIC do not go missing unnoticed.
func (w *photoWalk) describeSkipped() string {
	if len(w.skipped) == 0 {
		return ""
	}
	endings := slices.SortedFunc(maps.Keys(w.skipped), func(a, b string) int { return cmp.Or(w.skipped[b]-w.skipped[a], strings.Compare(a, b)) })
	for i, ending := range endings {
		endings[i] = fmt.Sprint(w.skipped[ending], " ", ending)
	}
	if len(endings) > 5 {
		endings = append(endings[:5], "and more")
	}
	return "; skipped other files: " + strings.Join(endings, ", ")
}

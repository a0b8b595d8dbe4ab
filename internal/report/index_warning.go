package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/cbirlab/cbirlab/internal/store"
)

// An index holds a hidden warning for each folder that it lists, with a digest of
// the results that it shows. Whoever writes that folder later shows the warning
// if the results differ, and hides it again if they are the same.

// staleWarning returns the hidden warning for a folder, named by its path from the index.
func staleWarning(folder, digest string) template.HTML {
	return template.HTML(fmt.Sprintf(`<p class="warning" data-folder="%x" data-results="%s" hidden>The folder %s has been written again since this page was made, `+
		`so its report differs from what is shown here. cbirlab reproduce makes them agree.</p>`, folder, digest, template.HTMLEscapeString(folder)))
}

// digestOf identifies the numbers and verdicts in a result folder.
func digestOf(dir string) (string, error) {
	hash := sha256.New()
	for _, name := range []string{store.SummaryFile, store.ClaimsFile} {
		f, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return "", err
		}
		_, err = io.Copy(hash, f)
		_ = f.Close() // only read
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil)), nil
}

// folderFrom returns the path from an index's folder to a result folder. Like a
// browser, it does not resolve symbolic links.
func folderFrom(indexDir, dir string) (string, error) {
	from, fromErr := filepath.Abs(indexDir)
	to, toErr := filepath.Abs(dir)
	folder, err := filepath.Rel(from, to)
	return filepath.ToSlash(folder), cmp.Or(fromErr, toErr, err)
}

// checkIndex returns a link to the index that lists dir, or "" if none does, and
// whether that shows the results which dir now holds. It makes the index say the same.
func checkIndex(dir string) (link string, agrees bool, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return "", false, err
	}
	for _, up := range []string{"../", "../../"} {
		folder, err := folderFrom(filepath.Join(dir, up), dir)
		if err != nil {
			return "", false, err
		}
		path := filepath.Join(dir, up, IndexFile)
		index, _ := os.ReadFile(path) // a file that cannot be read lists nothing
		tag := regexp.MustCompile(fmt.Sprintf(`(data-folder="%x" data-results="(\w+)")(?: hidden)?>`, folder)).FindSubmatch(index)
		if tag == nil {
			continue
		}
		digest, err := digestOf(dir)
		if err != nil {
			return "", false, err
		}
		agrees = digest == string(tag[2])
		wanted := string(tag[1]) + ">"
		if agrees {
			wanted = string(tag[1]) + " hidden>"
		}
		if wanted != string(tag[0]) {
			err = save(filepath.Dir(path), bytesFile(IndexFile, bytes.Replace(index, tag[0], []byte(wanted), 1)))
		}
		return up + IndexFile, agrees, err
	}
	return "", false, nil
}

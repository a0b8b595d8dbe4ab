package report

import (
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"net/url"
	"path"
	"sync"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(templateFiles, "templates/*"))
})

// pageFile returns the file that the template of the same name makes of data.
func pageFile[T any](name string, data T) file {
	return file{name, func(w io.Writer) error { return templates().ExecuteTemplate(w, name, data) }}
}

// download is a file that a page holds within itself, so that the page needs no folder around it.
type download struct {
	Name, Label string
	URL         template.URL
}

var mediaTypes = map[string]string{".svg": "image/svg+xml", ".png": "image/png", ".pdf": "application/pdf", ".csv": "text/csv",
	".tex": "application/x-tex", ".toml": "application/toml", ".md": "text/markdown", ".html": "text/html"}

func newDownload(name, label string, content []byte) download {
	return download{name, label, template.URL("data:" + mediaTypes[path.Ext(name)] + ";base64," + base64.StdEncoding.EncodeToString(content))}
}

// link returns a relative path as a URL, whatever its # ? % or colon.
func link(path string) string { return (&url.URL{Path: path}).String() }

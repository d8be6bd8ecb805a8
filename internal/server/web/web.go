// Package web holds the phone app and dashboard: plain ES modules, served as they are written.
package web

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

//go:embed app
var files embed.FS

// Handler serves the app's files, and no listing of them.
func Handler() http.Handler {
	// The system's own table is not used: on Windows it can call a script text/plain.
	types := map[string]string{
		".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8",
		".svg": "image/svg+xml", ".png": "image/png", ".webmanifest": "application/manifest+json",
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := "app" + r.URL.Path
		if strings.HasSuffix(name, "/") {
			name += "index.html"
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", types[path.Ext(name)])
		w.Header().Set("Cache-Control", "no-cache")
		if path.Dir(name) == "app/icons" {
			// A notification waits for its icons, and the phone may not reach the server just then.
			w.Header().Set("Cache-Control", "max-age=2592000")
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
		http.ServeFileFS(w, r, files, name)
	})
}

package chromium

import (
	"os"
	"path/filepath"
	"slices"
)

// maxDownloads is how many files may be on their way, or waiting to be taken.
const maxDownloads = 3

// Download is a file that a page sent.
type Download struct {
	// Name is what the site calls it, and Path where it is.
	Name, Path string

	guid string
	done bool
}

func (w *Window) beginDownload(e event) {
	if len(w.downloads) == maxDownloads {
		w.cancelDownload(e.GUID, "A download was refused: the page started too many at once.")
		return
	}
	w.downloads = append(w.downloads, &Download{Name: e.SuggestedFilename, Path: filepath.Join(w.options.Downloads, e.GUID), guid: e.GUID})
}

func (w *Window) followDownload(e event) {
	i := slices.IndexFunc(w.downloads, func(d *Download) bool { return d.guid == e.GUID })
	switch {
	case i < 0:
		if e.State == "completed" { // before its refusal arrived
			_ = os.Remove(filepath.Join(w.options.Downloads, e.GUID))
		}
	case max(e.ReceivedBytes, e.TotalBytes) > float64(w.options.DownloadLimit):
		w.cancelDownload(e.GUID, "A download was refused: it is larger than the setting browser.download_limit.")
		_ = os.Remove(w.downloads[i].Path) // there only if it was whole already
		w.downloads = slices.Delete(w.downloads, i, i+1)
	case e.State == "canceled":
		w.note("A download broke off.")
		w.downloads = slices.Delete(w.downloads, i, i+1)
	case e.State == "completed":
		w.downloads[i].done = true
	}
}

func (w *Window) cancelDownload(guid, why string) {
	w.conn.Send("", "Browser.cancelDownload", params{"guid": guid, "browserContextId": w.id})
	w.note(why)
}

// downloading reports whether a file is on its way. w.mu is held.
func (w *Window) downloading() bool {
	return slices.ContainsFunc(w.downloads, func(d *Download) bool { return !d.done })
}

// News returns what has happened beside the page since it was last called:
// sentences, which may quote the page, and whole files, which are now the caller's.
func (w *Window) News() (notes []string, files []Download) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.downloading() {
		w.note("A download is still running. A later browser_snapshot collects it.")
	}
	w.downloads = slices.DeleteFunc(w.downloads, func(d *Download) bool {
		if d.done {
			files = append(files, *d)
		}
		return d.done
	})
	notes, w.notes = w.notes, nil
	return notes, files
}

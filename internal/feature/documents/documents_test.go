package documents_test

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/feature/documents"
	"hearth/model/modeltest"
)

type object = map[string]any

func TestTheAssistantKeepsAList(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	a.Model.Will(
		modeltest.Call("find_tools", object{"query": "save a shopping list"}),
		modeltest.Call("save_document", object{"title": "Shopping", "text": "- milk\n- oat milk", "tags": "Home, #food"}),
		modeltest.Call("save_document", object{"title": "shopping", "text": "overwritten"}),
		modeltest.Call("edit_document", object{"document": "shopping", "old": "milk", "new": "x"}),
		modeltest.Call("edit_document", object{"document": "shopping", "old": "oat milk", "new": "oats"}),
		modeltest.Call("edit_document", object{"document": "Shopping", "new": "- saffron"}),
		modeltest.Call("list_documents", object{"tag": "FOOD"}),
		modeltest.Call("read_document", object{"document": "Shopping"}),
	)
	a.Say(c, "keep a list")
	for _, want := range []string{"save_document: Write", "already a document", "2 times", "Shopping; home, food", "# Shopping\n\n- milk\n- oats\n- saffron"} {
		if !strings.Contains(a.Model.Last(), want) {
			t.Errorf("the model did not see %q:\n%s", want, a.Model.Last())
		}
	}

	a.Do("DELETE", "/conversations/"+c, nil, nil)
	a.Model.Will(modeltest.Call("delete_document", object{"document": "Shopping"}))
	a.Turn(a.Conversation(), "do I need saffron?", chat.Waiting)
	if !strings.Contains(a.Model.Requests()[9].Messages[0].Text, "Shopping") || len(apptest.List[documents.Document](a, "/documents?q=saffron")) != 1 {
		t.Errorf("want the document kept, and its title offered:\n%s", a.Model.Last())
	}
}

func TestAnEditNeverOverwritesANewerOne(t *testing.T) {
	a := apptest.New(t)
	var first, second documents.Document
	a.Do("POST", "/documents", documents.DocumentText{Title: "../Boiler: notes", Text: "Serviced by Heatwell"}, &first)
	path := "/documents/" + first.ID
	a.Do("PUT", path, documents.DocumentText{Title: first.Title, Text: "Serviced in May", Version: first.Version}, &second)
	if a.Refusal("PUT", path, documents.DocumentText{Title: "x", Text: "stale", Version: first.Version}).Status != 409 ||
		a.Refusal("PUT", path, documents.DocumentText{Title: " ", Text: "no title"}).Status != 422 {
		t.Error("a stale or bad edit was taken")
	}
	if a.Do("GET", path, nil, &first); first.Text != second.Text || len(apptest.List[documents.Document](a, "/documents?q=heatwell")) > 0 {
		t.Errorf("got %+v, or the old text is still found", first)
	}

	body, err := a.Client.Open(t.Context(), "GET", "/api/export", nil)
	a.Must(err)
	defer body.Close()
	data, _ := io.ReadAll(body)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	a.Must(err)
	for _, name := range []string{"documents/Boiler-notes-" + first.ID + ".md", "facts.md", "facts.json"} {
		if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == name }) {
			t.Errorf("the export lacks %s", name)
		}
	}

	if a.Do("DELETE", path, nil, nil); a.Refusal("GET", path, nil).Status != 404 || len(apptest.List[documents.Document](a, "/documents")) > 0 {
		t.Error("it is still there")
	}
}

package files_test

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/feature/files"
	"hearth/internal/store"
	"hearth/model/modeltest"
	"hearth/tool"
)

type object = map[string]any

func uploadPath(conversation, name string) string {
	return "/files?" + url.Values{"conversation": {conversation}, "name": {name}}.Encode()
}

func upload(a *apptest.App, conversation, name, content string) (file chat.Attachment) {
	a.Do("POST", uploadPath(conversation, name), strings.NewReader(content), &file)
	return file
}

func names(a *apptest.App, query string) string {
	var found []string
	for _, g := range apptest.List[files.FileGroup](a, "/files?"+query) {
		for _, f := range g.Files {
			found = append(found, f.Name)
		}
	}
	return strings.Join(found, " ")
}

func get(t *testing.T, a *apptest.App, path string) (http.Header, []byte) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, a.Client.URL+"/api"+path, nil)
	a.Must(err)
	req.Header.Set("Authorization", "Bearer "+apptest.Token)
	resp, err := http.DefaultClient.Do(req)
	a.Must(err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	a.Must(err)
	return resp.Header, body
}

func notFound(t *testing.T, a *apptest.App, method, path string, body any) {
	t.Helper()
	if refusal := a.Refusal(method, path, body); refusal.Status != http.StatusNotFound {
		t.Errorf("%s %s: %v", method, path, refusal)
	}
}

func photo(a *apptest.App) []byte {
	var out bytes.Buffer
	a.Must(png.Encode(&out, image.NewGray(image.Rect(0, 0, 800, 200))))
	return out.Bytes()
}

func TestAnUploadIsReadFoundAndForgotten(t *testing.T) {
	a := apptest.New(t)
	c, other := a.Conversation(), a.Conversation()
	file := upload(a, c, "../../Größe.csv", "item;cost\nboilers;1,5\n")
	twin := upload(a, c, "Größe.csv", "other")
	folder := a.Work.Of(c)
	if !strings.Contains(file.Text, "uploads/Größe.csv]\n| item | cost |") || !strings.Contains(twin.Text, "Größe-2.csv") || !folder.Origin().IsOutside() {
		t.Errorf("got %+v and %+v in a folder that is %s", file, twin, folder.Origin())
	}
	a.Do("PATCH", "/files/"+file.File, object{"name": "Costs.csv", "tags": []string{"#House"}}, nil)
	for query, want := range map[string]string{
		"q=the+boiler": "Costs.csv", "q=COSTS+hous": "Costs.csv", "tag=house&category=spreadsheet": "Costs.csv", "q=GR%C3%96": "Größe.csv",
		"q=%25": "", "q=boiler+roof": "", "category=image": "", "conversation=" + other: "",
	} {
		if got := names(a, query); got != want {
			t.Errorf("%s finds %q, want %q", query, got, want)
		}
	}
	if _, archive := get(t, a, "/export"); !bytes.Contains(archive, []byte("files/"+file.File+"/Costs.csv")) {
		t.Error("the export lacks the file")
	}

	for _, conversation := range []string{other, c} { // only a message of its own conversation takes it along
		a.Model.Will(modeltest.Say("Seen."))
		a.Do("POST", "/conversations/"+conversation+"/messages?wait=true", object{"text": "look", "attachments": []chat.Attachment{file}}, nil)
		if names(a, "tag=house") == "" {
			t.Fatal("the file is gone too soon")
		}
		a.Must(a.DB.Forget(t.Context(), func(*store.Tx) ([]chat.Ref, error) { return []chat.Ref{chat.EventRef(conversation, 1)}, nil }))
	}
	if copies, _ := os.ReadDir(filepath.Join(folder.Path, "uploads")); names(a, "") != "Größe.csv" || len(copies) != 1 {
		t.Errorf("after forgetting, the library has %q and the folder %v", names(a, ""), copies)
	}
	a.Do("DELETE", "/conversations/"+c, nil, nil)
	if left, _ := os.ReadDir(filepath.Join(a.Home, "files")); len(left) > 0 {
		t.Errorf("%v outlived their conversation", left)
	}
}

func TestNoFileRunsInTheBrowser(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	const drawing = `<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>`
	file := upload(a, c, "a.svg", drawing)
	h, body := get(t, a, "/files/"+file.File+"/content")
	if string(body) != drawing || h.Get("Content-Type") != "application/octet-stream" ||
		!strings.HasPrefix(h.Get("Content-Disposition"), "attachment") || !strings.Contains(h.Get("Content-Security-Policy"), "sandbox") {
		t.Errorf("got %v, %s", h, body)
	}
	notFound(t, a, "GET", "/files/"+file.File+"/image", nil)
	_, small := get(t, a, "/files/"+upload(a, c, "photo.txt", string(photo(a))).File+"/image?thumbnail=true")
	if size, err := png.DecodeConfig(bytes.NewReader(small)); size.Width != 400 {
		t.Errorf("the thumbnail is %+v: %v", size, err)
	}
}

func TestBadUploadsLeaveNothing(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	a.Set("limits.upload", "1000")
	for cause, r := range map[string]io.Reader{
		"limits.upload": io.MultiReader(strings.NewReader(strings.Repeat("a", 1001))), "empty": strings.NewReader(""), "damaged": strings.NewReader("%PDF-1.4 cut"),
	} {
		if refusal := a.Refusal("POST", uploadPath(c, "a.pdf")+"&strict=true", r); !strings.Contains(refusal.Error(), cause) {
			t.Errorf("want %q, got %v", cause, refusal)
		}
	}
	if left, _ := os.ReadDir(filepath.Join(a.Home, "files")); len(left) > 0 {
		t.Errorf("%v were left", left)
	}
	if kept := upload(a, c, "a.pdf", "%PDF-1.4 cut"); !strings.Contains(kept.Text, "damaged") {
		t.Errorf("the model is told %q", kept.Text)
	}
}

func TestFilesArePrivate(t *testing.T) {
	a := apptest.New(t)
	ann := chat.Person{ID: "ann", Name: "Ann", Role: chat.Member}
	a.Must(a.DB.SavePerson(t.Context(), ann))
	hers, err := a.DB.CreateConversation(t.Context(), ann.Scope(), chat.Conversation{Person: ann.ID})
	a.Must(err)
	file, err := a.Files.Save(t.Context(), tool.Caller{Conversation: hers, Person: ann}, "diary.txt", []byte("secret"), chat.Own)
	a.Must(err)
	notFound(t, a, "GET", "/files/"+file.File+"/content", nil)
	notFound(t, a, "DELETE", "/files/"+file.File, nil)
	notFound(t, a, "POST", uploadPath(hers.ID, "a.txt"), strings.NewReader("a"))
	if got := names(a, ""); got != "" {
		t.Errorf("the owner sees %q", got)
	}
}

func TestToolsMakeShareAndBringFiles(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	folder, err := a.Work.Open(c)
	a.Must(err)
	a.Must(os.WriteFile(filepath.Join(folder.Path, "chart.png"), photo(a), 0o600))
	outside := filepath.Join(t.TempDir(), "private.txt")
	a.Must(os.WriteFile(outside, []byte("private"), 0o600))
	a.Must(os.Symlink(outside, filepath.Join(folder.Path, "link")))
	received := upload(a, a.Conversation(), "bill.txt", "pay the plumber")
	a.Model.Will(
		modeltest.Call("share_file", object{"path": "chart.png"}),
		modeltest.Call("write_pdf", object{"name": "report", "markdown": "# Hi\n![c](chart.png)"}),
		modeltest.Call("write_docx", object{"name": "report.docx", "markdown": "Hi"}),
		modeltest.Call("write_xlsx", object{"name": "sums", "sheets": []object{{"rows": [][]any{{"a", "b"}, {"007", 1.5, nil, object{"formula": "B2*2"}}}}}}),
		modeltest.Call("write_pptx", object{"name": "talk", "slides": []object{{"title": "Hi"}}}),
		modeltest.Call("share_file", object{"path": "link"}),
		modeltest.Call("share_file", object{"path": "../outside"}),
		modeltest.Call("write_docx", object{"name": "x", "markdown": "![c](link)"}),
		modeltest.Call("search_library", object{"query": "plumber"}),
		modeltest.Call("get_library_file", object{"id": received.File}),
	)
	a.Say(c, "go")
	results := apptest.Bodies[chat.CallResult](a, c)
	for i, want := range []string{"given", "report.pdf", "report.docx in", "sums.xlsx", "talk.pptx", "leaves the", "not in the work", "leaves the", "bill.txt", "library/bill.txt"} {
		if r := results[i]; !strings.Contains(r.Text, want) || (len(r.Files) == 1) != (i < 5) || r.Origin.IsOutside() != (i >= 8) {
			t.Fatalf("call %d gave %+v, want %q", i, r, want)
		}
	}
	var preview files.FileText
	if a.Do("GET", "/files/"+results[3].Files[0].File+"/text", nil, &preview); !strings.Contains(preview.Text, "| 007 | 1.5 | =B2*2 |") || !folder.Origin().IsOutside() {
		t.Errorf("got %q, and a folder that is %s", preview.Text, folder.Origin())
	}
}

func TestImagesInTheLogAreListed(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	blob, err := a.DB.PutBlob(t.Context(), chat.Scope{Person: chat.OwnerID}, store.Blob{Type: "image/png", Data: photo(a)})
	a.Must(err)
	a.Do("POST", "/conversations/"+c+"/messages?wait=true", object{"text": "look", "attachments": []chat.Attachment{{Blob: blob, Name: "cat.heic"}}}, nil)
	listed := names(a, "category=image")
	if _, body := get(t, a, "/files/"+blob+"/content"); listed != "cat.png" || !bytes.Equal(body, photo(a)) {
		t.Errorf("got %q, of %d bytes", listed, len(body))
	}
	a.Do("DELETE", "/files/"+blob, nil, nil)
	notFound(t, a, "GET", "/uploads/"+blob, nil)
}

func TestANameThatAnExposedModelChoseIsOutside(t *testing.T) {
	a := apptest.New(t)
	c := tool.Caller{Conversation: chat.Conversation{ID: a.Conversation()}, Person: chat.Person{ID: chat.OwnerID}}
	for _, c.Exposed = range []bool{false, true} {
		result, err := a.Files.Deliver(t.Context(), c, "obey this.txt", []byte("text"), chat.Outside)
		if a.Must(err); result.Origin.IsOutside() != c.Exposed {
			t.Errorf("exposed is %t, and %q is %s", c.Exposed, result.Text, result.Origin)
		}
	}
}

func TestAnUploadThatOutlastsItsConversationLeavesNothing(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	body, sender := io.Pipe()
	defer sender.Close()
	refused := make(chan error, 1)
	go func() { refused <- a.Client.Do(t.Context(), "POST", "/api"+uploadPath(c, "slow.txt"), body, nil) }()
	_, err := sender.Write(bytes.Repeat([]byte("text "), 10_000))
	a.Must(err)
	stored := func() []string {
		found, _ := filepath.Glob(filepath.Join(a.Home, "files", "*"))
		return found
	}
	a.Eventually("the upload begins", func() bool { return len(stored()) > 0 })
	a.Do("DELETE", "/conversations/"+c, nil, nil)
	sender.Close()
	err = <-refused
	if _, gone := os.Stat(a.Work.Of(c).Private); err == nil || gone == nil || len(stored()) > 0 {
		t.Errorf("the upload: %v; the work folder: %v; stored: %v", err, gone, stored())
	}
}

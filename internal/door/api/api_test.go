package api_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hearth/chat"
	"hearth/internal/apptest"
	"hearth/internal/config"
	"hearth/internal/door/api"
	"hearth/internal/host"
	"hearth/model"
	"hearth/model/modeltest"
)

func download(t *testing.T, a *apptest.App, path string) []byte {
	body, err := a.Client.Open(t.Context(), "GET", "/api"+path, nil)
	a.Must(err)
	defer body.Close()
	data, err := io.ReadAll(body)
	a.Must(err)
	return data
}

func TestBadRequestsNameTheirCauseAndStoreNothing(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	messages := "/conversations/" + c + "/messages"
	for _, test := range []struct {
		path   string
		body   any
		status int
		says   string
	}{
		{messages, strings.NewReader(`{"text": `), 400, "JSON"},
		{messages, strings.NewReader(strings.Repeat("[", 200)), 400, "100 deep"},
		{messages, map[string]any{"txt": "hi"}, 422, "text"},
		{messages, api.NewMessage{Text: " \n"}, 422, "empty"},
		{messages, api.NewMessage{Text: strings.Repeat("x", 1<<20+1)}, 413, "limits.message"},
		{messages, api.NewMessage{Text: "hi", Attachments: []chat.Attachment{{Text: strings.Repeat("x", 1<<20)}}}, 413, "1MiB"},
		{messages, api.NewMessage{Text: "hi", Attachments: []chat.Attachment{{Blob: "../hearth.db"}}}, 404, "Upload"},
		{"/conversations/nope/messages", api.NewMessage{Text: "hi"}, 404, "hearth conversations"},
		{"/conversations/" + c + "/redo", api.Redo{Seq: 1}, 404, "no event"},
		{"/conversations", api.NewConversation{Profile: "nope"}, 422, "profile"},
		{"/conversations", api.NewConversation{Options: chat.Options{Model: "nope/x"}}, 422, "nope"},
		{"/uploads", strings.NewReader("not an image"), 422, "JPEG"},
	} {
		if got := a.Refusal("POST", test.path, test.body); got.Status != test.status || !strings.Contains(got.Error(), test.says) {
			t.Errorf("%s gave %d %.200q, want %d and %q", test.path, got.Status, got.Error(), test.status, test.says)
		}
	}
	if events := apptest.List[chat.Event](a, "/conversations/"+c+"/log"); len(events) > 0 {
		t.Errorf("stored %d events", len(events))
	}
	a.Say(c, strings.Repeat("<", 1<<20)) // the largest message, in its longest form
}

func TestEventsStreamAndResume(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	reached, release := make(chan struct{}), make(chan struct{})
	a.Model.Will(modeltest.Call("recall", `{"query":"tea"}`), modeltest.Hold("Green ", reached, release, modeltest.Say("tea.")))
	a.Post(c, "what tea?")
	<-reached
	watch := func(after int64) (names []string) {
		a.Must(a.Client.Watch(t.Context(), c, after, func(e chat.Event, d *chat.Delta) bool {
			if d == nil {
				names = append(names, e.Body.Kind())
			} else if names = append(names, d.Text); d.Text == "Green " {
				close(release)
			}
			return names[len(names)-1] != "turn_complete"
		}))
		return names
	}
	want := []string{"input", "segment", "intake", "reply", "tool_call", "tool_result", "Green ", "tea.", "reply", "turn_complete"}
	if got := watch(0); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := watch(5); !slices.Equal(got, []string{"tool_result", "reply", "turn_complete"}) {
		t.Errorf("resumed, got %q", got)
	}
}

func TestAnImageReachesTheModelAndCannotSpoilLaterTurns(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	var file bytes.Buffer
	a.Must(png.Encode(&file, image.NewGray(image.Rect(0, 0, 4000, 10))))
	var upload chat.Attachment
	a.Do("POST", "/uploads", &file, &upload)
	a.Model.Will(modeltest.Fail(model.Format))
	var answer chat.Answer
	a.Do("POST", "/conversations/"+c+"/messages?wait=true", api.NewMessage{Text: "look", Attachments: []chat.Attachment{upload}}, &answer)
	a.Say(c, "hello")
	r := a.Model.Requests()
	if images := r[0].Messages[0].Images; answer.Status != chat.Done || len(images) != 1 || !bytes.Equal(images[0].Data, download(t, a, "/uploads/"+upload.Blob)) || r[2].Messages[0].Images != nil {
		t.Errorf("want the image sent once and then left out; got %+v", answer)
	}
	a.Do("DELETE", "/conversations/"+c, nil, nil)
	if files, _ := os.ReadDir(filepath.Join(a.Home, "blobs")); len(files) > 0 {
		t.Error("the image outlived its conversation")
	}
}

func TestDeletingAConversationStopsItsTurn(t *testing.T) {
	a := apptest.New(t)
	c, reached, ended := a.Conversation(), make(chan struct{}), make(chan int)
	a.Model.Will(modeltest.Hold("", reached, nil, nil))
	go func() {
		ended <- a.Refusal("POST", "/conversations/"+c+"/messages?wait=true", api.NewMessage{Text: "hi"}).Status
	}()
	<-reached
	if a.Do("DELETE", "/conversations/"+c, nil, nil); <-ended != 404 {
		t.Error("the waiting client was not told")
	}
}

func TestRenameAndExport(t *testing.T) {
	a := apptest.New(t)
	c := a.Conversation()
	a.Model.Will(modeltest.Say("Lisbon <3"))
	a.Say(c, "where to?")
	a.Do("PATCH", "/conversations/"+c, map[string]string{"title": "Trip\nplans"}, nil)
	if md := string(download(t, a, "/conversations/"+c+"/export")); !strings.HasPrefix(md, "# Trip plans\n") || !strings.Contains(md, "\n\nLisbon <3\n") {
		t.Errorf("Markdown:\n%s", md)
	}

	other := apptest.New(t)
	other.Do("POST", "/import", bytes.NewReader(download(t, a, "/conversations/"+c+"/export?format=jsonl")), nil)
	copied := apptest.List[chat.Conversation](other, "/conversations")[0]
	if m := apptest.List[chat.Message](other, "/conversations/"+copied.ID+"/messages"); copied.Title != "Trip plans" || len(m) != 2 || m[1].Text != "Lisbon <3" || m[1].Role != chat.Assistant {
		t.Errorf("imported %q: %+v", copied.Title, m)
	}

	data := download(t, a, "/export")
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if a.Must(err); !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(f.Name, c+".md") }) {
		t.Error("the export of everything lacks the conversation")
	}
}

func TestSettingsKeepSecretsAndTheDoctorNamesFixes(t *testing.T) {
	a := apptest.New(t)
	if all, _ := json.Marshal(apptest.List[config.Entry](a, "/settings")); bytes.Contains(all, []byte(apptest.Token)) || !bytes.Contains(all, []byte("login.token")) {
		t.Error("the settings show the token, or lack its entry")
	}
	if got := a.Refusal("PATCH", "/settings", map[string]string{"listen": "7420"}); !strings.Contains(got.Error(), "127.0.0.1:7420") {
		t.Errorf("got %v", got)
	}
	a.Must(os.WriteFile(filepath.Join(a.Home, "config.yaml"), []byte("# mine\ntimezon: UTC\n"), 0o600))
	a.Must(os.WriteFile(filepath.Join(a.Home, "SOUL.md"), []byte("Caf\xe9"), 0o600))
	a.Restart()
	var report []string
	for _, f := range apptest.List[host.Finding](a, "/doctor") {
		if report = append(report, f.Text); f.Level != host.OK && f.Fix == "" {
			t.Errorf("no fix for %+v", f)
		}
	}
	for _, want := range []string{"line 2", "No password", "SOUL.md is not UTF-8"} {
		if !strings.Contains(strings.Join(report, "\n"), want) {
			t.Errorf("the doctor does not say %q: %q", want, report)
		}
	}
}

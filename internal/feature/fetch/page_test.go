package fetch

import (
	"strings"
	"testing"

	"hearth/internal/office/write"
)

func TestDocumentsAreRead(t *testing.T) {
	for contentType, render := range map[string]func(write.Document) ([]byte, error){"application/pdf": write.PDF, "application/octet-stream": write.DOCX} {
		data, err := render(write.Document{Markdown: "Knead the dough."})
		if err != nil {
			t.Fatal(err)
		}
		r := newRig(t, 1e6, serve(contentType, string(data)))
		if got, err := r.fetch(r.site); !strings.Contains(got.Text, "Knead the dough.") {
			t.Errorf("%s: got %q, %v", contentType, got.Text, err)
		}
	}
}

func TestPagesBecomeMarkdown(t *testing.T) {
	prose := strings.Repeat("<p>Knead the dough well, cover it, and leave it to rise in a warm place for an hour or so.</p>", 12)
	for name, c := range map[string]struct {
		html       string
		want, lose []string
	}{
		"article": {
			`<title>Bread</title><style>p{color:red}</style><nav><a href=/>Home</a></nav><div class=sidebar>Subscribe now</div><article>` + prose +
				`<p>See <a href="two?a=1&amp;b=2">part two</a> and https://example.com/a_b_c.<script>alert(1)</script></article>`,
			[]string{"# Bread\n\nKnead", "[part two](SITE/dir/two?a=1&b=2)", "https://example.com/a_b_c"},
			[]string{"Home", "Subscribe", "alert", "color"},
		},
		"table": {
			prose + `<table><tr><th>Flour<th>Grams<tr><td>Rye|dark<td><ul><li>500</ul></table>`,
			[]string{"| Flour | Grams |", `| Rye\|dark | 500 |`}, nil,
		},
		"results": {
			`<div>` + prose + `</div><div class=related><h3><a href=/1>One</a></h3><h3><a href=/2>Two</a></h3></div><nav class=pagination><a href="?p=2">Next</a></nav>`,
			[]string{"[One](SITE/1)", "[Two](SITE/2)", "[Next](SITE/dir/page?p=2)"}, nil,
		},
		"index":  {`<nav><a href=a>Apples</a></nav>`, []string{"[Apples](SITE/dir/a)"}, nil},
		"base":   {`<base href="/other/"><a href=a>A</a>`, []string{"(SITE/other/a)"}, nil},
		"itself": {`<a href="">A</a> <a href="#top">B</a> <a href="?note=private#x">C</a><img src="">`, []string{"A B C"}, []string{"private"}},
		"inline data": {
			`<img src="data:image/png;base64,AAAA" alt=Logo><a href="javascript:go()">Go</a><a href=" DATA:text/html,x">Open</a>`,
			[]string{"Logo", "Go", "Open"}, []string{"data:", "DATA:", "javascript"},
		},
		"needs scripts": {`<title>App</title><script>run()</script>`, []string{"# App", "JavaScript"}, nil},
		"unclosed tags": {strings.Repeat("<div><font>line ", 2000) + "end", []string{"line end"}, nil},
		"vast spans":    {`<table><tr><td colspan=999999999 rowspan=999999999>a<td>b</table>`, []string{"a\n\nb"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1e6, serve("text/html", c.html))
			got, err := r.fetch(r.site + "/dir/page?note=private")
			if err != nil {
				t.Fatal(err)
			}
			text := strings.ReplaceAll(got.Text, r.site, "SITE")
			for _, want := range c.want {
				if !strings.Contains(text, want) {
					t.Errorf("%q is not in %.1500q", want, text)
				}
			}
			for _, lose := range c.lose {
				if strings.Contains(text, lose) {
					t.Errorf("%q is in %.1500q", lose, text)
				}
			}
		})
	}
}

func TestATooDeepPageIsRefused(t *testing.T) {
	r := newRig(t, 1e6, serve("text/html", strings.Repeat("<blockquote>", 600)))
	if _, err := r.fetch(r.site); err == nil || !strings.Contains(err.Error(), "nested too deeply") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkArticle(b *testing.B) {
	section := `<h2>Step</h2><p>Knead the <em>dough</em> well, cover it, and leave it to <a href=rise>rise</a> in a warm place for an hour.</p>`
	r := newRig(b, 1e6, serve("text/html", "<title>Bread</title><article>"+strings.Repeat(section, 400)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := r.fetch(r.site); err != nil {
			b.Fatal(err)
		}
	}
}

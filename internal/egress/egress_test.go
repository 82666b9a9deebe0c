package egress

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/transform"
)

func TestHostsHaveOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"API.Example.com.": "api.example.com", "https://example.com:443/a?b": "example.com", "example.com:08443": "example.com:8443",
		"bücher.example": "xn--bcher-kva.example", "[2001:DB8::1]:443": "[2001:db8::1]",
		"*.example.com": "", "": "", "a@example.com": "", "example.com:99999": "", "a b": "",
	} {
		if got, _ := Host(text); got != want {
			t.Errorf("Host(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestASecretIsMaskedWhereverTheStreamIsCut(t *testing.T) {
	for _, secret := range []string{"aab-secret", strings.Repeat("long-", longest/5)} {
		for pad := 4080; pad < 4100; pad++ {
			text := strings.Repeat("a", pad) + secret + secret + secret[:5]
			for _, from := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
				got, err := io.ReadAll(transform.NewReader(from, redactor{secrets: [][]byte{[]byte(secret)}}))
				if want := strings.ReplaceAll(text, secret, mask); string(got) != want || err != nil {
					t.Fatalf("after %d bytes: %q, %v", pad, got[min(len(got), 4070):], err)
				}
			}
		}
	}
}

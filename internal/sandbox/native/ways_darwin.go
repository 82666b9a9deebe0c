package native

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"hearth/internal/sandbox"
	"hearth/internal/sandbox/supervise"
)

const systemPATH = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"

//go:embed profile.sb
var baseProfile string

// systemPaths leaves out /System/Volumes, through which the whole disk can be reached.
func systemPaths() []string {
	return strings.Fields(`/usr /bin /sbin /opt/homebrew /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes
		/Library/Apple /Library/Developer/CommandLineTools /Library/Fonts /Library/Frameworks /Applications/Xcode.app
		/private/etc/ssl/cert.pem /private/etc/ssl/openssl.cnf /private/var/db/dyld /private/var/db/timezone /private/var/select
		/opt/homebrew/etc/ca-certificates /opt/homebrew/etc/openssl@3/openssl.cnf /usr/local/etc/ca-certificates /usr/local/etc/openssl@3/openssl.cnf`)
}

func systemSecrets() []string {
	return []string{"/usr/local/etc", "/usr/local/var", "/opt/homebrew/etc", "/opt/homebrew/var"}
}

func ways() []way {
	return []way{{
		info:  sandbox.Info{Name: name, Confines: true, Proxy: true, Mounts: true, Summary: "Commands are confined by sandbox-exec."},
		trial: []string{"/bin/sh", "-c", "echo > trial && rm trial"},
		plan:  planSeatbelt,
	}}
}

// planSeatbelt passes paths as parameters, so that no name is read as part of
// the profile. There the last rule that matches decides.
func planSeatbelt(p *process) error {
	proxy, err := listenOnHost(p.Guard, p.spec)
	if err != nil {
		return err
	}
	profile, args := []string{baseProfile}, []string{"/usr/bin/sandbox-exec"}
	for i, m := range p.box.view(p.folders(sandbox.Mount{Path: p.temp, Writable: true})...).mounts {
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, m.Target))
		rule := func(what string) { profile = append(profile, fmt.Sprintf(`(%s (subpath (param "P%d")))`, what, i)) }
		switch {
		case m.Source == "":
			rule("deny file-read-data file-read-xattr file-write*")
		case m.Writable:
			rule("allow file-read-data file-read-xattr file-map-executable file-write*")
		default:
			rule("allow file-read-data file-read-xattr file-map-executable")
			rule("deny file-write*")
		}
	}
	if _, port, ok := strings.Cut(proxy, ":"); ok {
		profile = append(profile, `(allow network-outbound (remote tcp "localhost:`+port+`"))`)
	}
	// The shell's exec gives a missing program the usual exit code.
	p.plan.Args = slices.Concat(args, []string{"-p", strings.Join(profile, "\n"), "/bin/sh", "-c", `exec "$@"`, "sh"}, p.spec.Args)
	p.plan.Env = supervise.Env(p.spec, p.box.path(), p.temp, proxy)
	return nil
}

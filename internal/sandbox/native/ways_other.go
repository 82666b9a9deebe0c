//go:build unix && !darwin && !(linux && (amd64 || arm64))

package native

const systemPATH = "/usr/local/bin:/usr/bin:/bin"

func systemPaths() []string   { return []string{"/"} }
func systemSecrets() []string { return nil }
func ways() []way             { return nil }

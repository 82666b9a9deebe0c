//go:build !darwin

package local

import "os"

func totalMemory() int64 { return linuxMemory(os.DirFS("/")) }

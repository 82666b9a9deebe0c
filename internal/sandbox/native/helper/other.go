//go:build unix && !linux

package helper

import "syscall"

const (
	adoptsOrphans = false
	receiveFlags  = 0
)

// Pair returns connected sockets for messages.
func Pair() ([2]int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	return pair, err
}

func prepare(*Plan) ([]int, error)        { return nil, nil }
func restrictThread(*Plan) ([]int, error) { return nil, nil }

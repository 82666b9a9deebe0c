//go:build unix

package helper

import (
	"errors"
	"io"
	"syscall"
)

// Send writes one message, with descriptors, to a blocking socket.
func Send(socket int, message []byte, fds ...int) error {
	var rights []byte
	if len(fds) > 0 {
		rights = syscall.UnixRights(fds...)
	}
	return syscall.Sendmsg(socket, message, rights, nil, 0)
}

// Receive reads one message, which is never empty, from a blocking socket.
func Receive(socket int) (message []byte, fds []int, err error) {
	message, rights := make([]byte, 1024), make([]byte, syscall.CmsgSpace(16))
	n, rightsLen, _, _, err := syscall.Recvmsg(socket, message, rights, receiveFlags)
	switch {
	case errors.Is(err, syscall.EINTR):
		return Receive(socket)
	case err != nil:
		return nil, nil, err
	case n == 0:
		return nil, nil, io.EOF
	}
	headers, err := syscall.ParseSocketControlMessage(rights[:rightsLen])
	if len(headers) > 0 {
		fds, err = syscall.ParseUnixRights(&headers[0])
	}
	return message[:n], fds, err
}

package chromium

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"strconv"
	"sync"
	"time"
)

// noBypass withdraws Chromium's exception for loopback and link-local addresses.
const noBypass = "<-loopback>"

// maxTunnels bounds a window's connections, WebSockets among them. More wait.
const maxTunnels = 128

// Dialer is the way to the network.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// proxy is a SOCKS5 server (RFC 1928) on loopback, with only what Chromium
// uses: CONNECT to a name, with no login. It never reads what it carries, so
// HTTP, TLS and WebSockets all take the one path.
type proxy struct {
	listener net.Listener
	stop     context.CancelFunc
	running  sync.WaitGroup
}

func listen(dial Dialer) (*proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	p := &proxy{listener: listener, stop: stop}
	p.running.Go(func() {
		for slots := make(chan struct{}, maxTunnels); ; {
			slots <- struct{}{}
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() {
				tunnel(ctx, client, dial)
				<-slots
			})
		}
	})
	return p, nil
}

func (p *proxy) address() string { return "socks5://" + p.listener.Addr().String() }

func (p *proxy) close() {
	p.listener.Close()
	p.stop()
	p.running.Wait()
}

func tunnel(ctx context.Context, client net.Conn, dial Dialer) {
	defer client.Close()
	defer context.AfterFunc(ctx, func() { client.Close() })()
	_ = client.SetReadDeadline(time.Now().Add(10 * time.Second))
	address, ok := handshake(client)
	if !ok {
		return
	}
	_ = client.SetReadDeadline(time.Time{})
	reply := []byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0}
	server, err := dial(ctx, "tcp", address)
	if err != nil {
		reply[1] = 1
	}
	_, _ = client.Write(reply) // a failure ends the copying too
	if err != nil {
		return
	}
	var upload sync.WaitGroup
	upload.Go(func() {
		_, _ = io.Copy(server, client)
		server.Close()
	})
	_, _ = io.Copy(client, server)
	client.Close()
	upload.Wait()
}

// handshake returns the host and port that the client asks for.
func handshake(client io.ReadWriter) (address string, ok bool) {
	expect := func(want string) bool {
		got := make([]byte, len(want))
		_, err := io.ReadFull(client, got)
		return err == nil && string(got) == want
	}
	if !expect("\x05\x01\x00") {
		return "", false
	}
	var length [1]byte
	if _, err := client.Write([]byte{5, 0}); err != nil || !expect("\x05\x01\x00\x03") {
		return "", false
	}
	if _, err := io.ReadFull(client, length[:]); err != nil {
		return "", false
	}
	n := int(length[0])
	target := make([]byte, n+2)
	_, err := io.ReadFull(client, target)
	return net.JoinHostPort(string(target[:n]), strconv.Itoa(int(binary.BigEndian.Uint16(target[n:])))), err == nil
}

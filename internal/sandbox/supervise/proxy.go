package supervise

import (
	"context"
	"net"
)

// maxConnections keeps a command from using up Hearth's descriptors.
const maxConnections = 256

// Proxy returns a function that hands a connection to proxy and returns at
// once. Connections past a bound are closed instead.
func (g *Guard) Proxy(proxy func(net.Conn)) func(net.Conn) {
	slots := make(chan struct{}, maxConnections)
	return func(conn net.Conn) {
		select {
		case slots <- struct{}{}:
		default:
			conn.Close()
			return
		}
		go func() {
			defer func() { <-slots }()
			defer conn.Close()
			defer context.AfterFunc(g.ctx, func() { conn.Close() })()
			proxy(conn)
		}()
	}
}

// Serve hands the listener's connections to proxy, and closes it when the command ends.
func (g *Guard) Serve(l net.Listener, proxy func(net.Conn)) {
	context.AfterFunc(g.ctx, func() { l.Close() })
	hand := g.Proxy(proxy)
	g.Go(func() {
		for {
			if conn, err := l.Accept(); err == nil {
				hand(conn)
			} else if !g.sleep(idlePause) {
				return
			}
		}
	})
}

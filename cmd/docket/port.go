package main

import (
	"context"
	"net"
)

// A port stays open while one node takes another's place in the process, so that callers wait and are not refused.
type port struct {
	address  string // as a URL
	socket   net.Listener
	accepted chan accepted
	open     context.Context
	shut     context.CancelFunc
}

type accepted struct {
	conn net.Conn
	err  error
}

// listener returns a listener that can be closed without closing the port. The first call opens the port.
func (p *port) listener(ctx context.Context, s *settings) (_ net.Listener, err error) {
	if p.socket == nil {
		if p.socket, p.address, err = s.listen(ctx, s.Listen); err != nil {
			return nil, err
		}
		p.accepted = make(chan accepted)
		p.open, p.shut = context.WithCancel(context.WithoutCancel(ctx))
		// A process that is stopping refuses new callers at once, so that they can go to another.
		context.AfterFunc(ctx, p.close)
		go p.accept()
	}
	l := &portListener{port: p}
	l.open, l.shut = context.WithCancel(context.WithoutCancel(ctx))
	return l, nil
}

func (p *port) accept() {
	for {
		conn, err := p.socket.Accept()
		if p.open.Err() == nil {
			select {
			case p.accepted <- accepted{conn, err}:
				continue
			case <-p.open.Done():
			}
		}
		if err == nil {
			_ = conn.Close()
		}
		return
	}
}

func (p *port) close() {
	if p.socket != nil {
		p.shut()
		_ = p.socket.Close()
	}
}

type portListener struct {
	port *port
	open context.Context
	shut context.CancelFunc
}

func (l *portListener) Accept() (net.Conn, error) {
	select {
	case next := <-l.port.accepted:
		return next.conn, next.err
	case <-l.open.Done():
		return nil, net.ErrClosed
	}
}

func (l *portListener) Addr() net.Addr { return l.port.socket.Addr() }

func (l *portListener) Close() error {
	l.shut()
	return nil
}

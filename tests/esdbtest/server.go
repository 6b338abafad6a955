// Package esdbtest stands in for EventStoreDB in tests. It speaks the server's gRPC protocol on loopback,
// to the real client, and is as awkward as the server's source shows the server to be.
package esdbtest

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/gossip"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/serverfeatures"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
)

// Options are how a server is set up. The zero value is a recent, insecure one.
type Options struct {
	// Secure turns on TLS, and the users Admin and Ordinary.
	Secure bool
	// Version is what the server says that it is.
	Version string
	// MaxAppendSize replaces the cap of 1 MiB.
	MaxAppendSize int
}

// A cluster is what its nodes share.
type cluster struct {
	options Options
	store   *store
	tls     *identity
	leader  atomic.Pointer[Server]
}

// A Server is one node. It keeps its data and its port when it is stopped.
type Server struct {
	*cluster
	faults
	t       testing.TB
	address *net.TCPAddr
	served  atomic.Int64

	mu      sync.Mutex
	running *grpc.Server
}

// New starts a server that runs until the test ends. Its log already holds records of the server's own.
func New(t testing.TB, options Options) *Server {
	t.Helper()
	c := &cluster{options: options, store: newStore()}
	if options.Secure {
		c.tls = newIdentity(t)
	}
	s := c.newNode(t)
	s.Lead()
	return s
}

// Follower adds a node to the server's cluster. It lags, and redirects only callers that ask for the leader.
func (s *Server) Follower() *Server { return s.newNode(s.t) }

// Lead makes the node its cluster's leader.
func (s *Server) Lead() { s.leader.Store(s) }

func (c *cluster) newNode(t testing.TB) *Server {
	t.Helper()
	s := &Server{cluster: c, t: t}
	listener, err := listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s.address = listener.Addr().(*net.TCPAddr)
	s.serve(listener)
	t.Cleanup(s.Stop)
	return s
}

func listen(address string) (net.Listener, error) {
	return new(net.ListenConfig).Listen(context.Background(), "tcp", address)
}

// Address returns the node's host and port.
func (s *Server) Address() string { return s.address.String() }

// URL returns a connection string for the node. On a secure server it is the admin's.
func (s *Server) URL() string {
	if s.options.Secure {
		return s.URLAs(Admin + ":" + Password)
	}
	return "esdb://" + s.Address() + "?tls=false"
}

// Stop cuts every connection, as a crash would.
func (s *Server) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running != nil {
		s.running.Stop()
		s.running = nil
	}
}

// Start brings a stopped node back.
func (s *Server) Start() {
	s.t.Helper()
	// Meanwhile the port may have been lent to someone's outgoing connection.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		listener, err := listen(s.Address())
		if err == nil {
			s.serve(listener)
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatal(err)
		}
	}
}

func (s *Server) serve(listener net.Listener) {
	options := []grpc.ServerOption{
		grpc.WaitForHandlers(true),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	}
	if s.tls != nil {
		options = append(options, grpc.Creds(s.tls.credentials))
	}
	server := grpc.NewServer(options...)
	streams.RegisterStreamsServer(server, streamsService{node: s})
	gossip.RegisterGossipServer(server, gossipService{node: s})
	serverfeatures.RegisterServerFeaturesServer(server, featuresService{node: s})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = server
	go func() { _ = server.Serve(listener) }()
}

// Served counts the records that the node has sent in answer to reads of $all.
func (s *Server) Served() int64 { return s.served.Load() }

type streamsService struct {
	streams.UnimplementedStreamsServer
	node *Server
}

package esdbtest

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/gossip"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/serverfeatures"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

type featuresService struct {
	serverfeatures.UnimplementedServerFeaturesServer
	node *Server
}

func (f featuresService) GetSupportedMethods(ctx context.Context, _ *shared.Empty) (*serverfeatures.SupportedMethods, error) {
	if err := f.node.thawed(ctx); err != nil {
		return nil, err
	}
	return &serverfeatures.SupportedMethods{EventStoreServerVersion: cmp.Or(f.node.options.Version, "24.10.0")}, nil
}

type gossipService struct {
	gossip.UnimplementedGossipServer
	node *Server
}

func (g gossipService) Read(context.Context, *shared.Empty) (*gossip.ClusterInfo, error) {
	member := func(s *Server, state gossip.MemberInfo_VNodeState) *gossip.MemberInfo {
		return &gossip.MemberInfo{State: state, IsAlive: true, HttpEndPoint: &gossip.EndPoint{Address: s.address.IP.String(), Port: uint32(s.address.Port)}}
	}
	leader := g.node.leader.Load()
	members := []*gossip.MemberInfo{member(leader, gossip.MemberInfo_Leader)}
	if leader != g.node {
		members = append(members, member(g.node, gossip.MemberInfo_Follower))
	}
	return &gossip.ClusterInfo{Members: members}, nil
}

// redirect refuses a call that requires the leader, if this node is not it.
func (s *Server) redirect(call grpc.ServerStream) error {
	leader := s.leader.Load()
	if leader == s || !slices.Contains(metadata.ValueFromIncomingContext(call.Context(), "requires-leader"), "true") {
		return nil
	}
	call.SetTrailer(metadata.Pairs("exception", "not-leader",
		"leader-endpoint-host", leader.address.IP.String(), "leader-endpoint-port", strconv.Itoa(leader.address.Port)))
	return status.Error(codes.NotFound, "Leader info available")
}

// visible returns the part of a run of records that this node has. A follower lacks the later half.
func (s *Server) visible(records []*record) []*record {
	if s.leader.Load() != s {
		return records[:len(records)/2]
	}
	return records
}

package esdbtest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

var errInvalidPosition = status.Error(codes.Unknown, "Unexpected ReadAllResult: Error")

func (s streamsService) Read(request *streams.ReadReq, call streams.Streams_ReadServer) error {
	node, ctx, options := s.node, call.Context(), request.GetOptions()
	if err := cmp.Or(node.thawed(ctx), node.authorize(ctx, options.GetAll() != nil)); err != nil {
		return err
	}
	if err := node.redirect(call); err != nil {
		return err
	}
	if options.GetSubscription() != nil {
		return node.subscribe(options, call)
	}
	fault := node.next(&node.reads)
	switch fault {
	case NoLeader:
		return status.Error(codes.Unknown, "No leader info available in response")
	case StrayFrame:
		return call.Send(checkpoint(&record{}))
	default:
	}

	backwards := options.GetReadDirection() == streams.ReadReq_Options_Backwards
	if stream := options.GetStream(); stream != nil {
		records := node.visible(node.store.stream(string(stream.GetStreamIdentifier().GetStreamName())))
		if len(records) == 0 {
			notFound := &streams.ReadResp_StreamNotFound{StreamIdentifier: stream.GetStreamIdentifier()}
			return call.Send(&streams.ReadResp{Content: &streams.ReadResp_StreamNotFound_{StreamNotFound: notFound}})
		}
		return send(call, window(records, splitStream(records, stream, backwards), options.GetCount(), backwards), fault)
	}
	all, end := node.store.snapshot()
	split, err := splitAll(all, end, options.GetAll())
	if err != nil {
		return err
	}
	all = node.visible(all)
	records := window(all, min(split, len(all)), options.GetCount(), backwards)
	node.served.Add(int64(len(records)))
	return send(call, records, fault)
}

// splitStream counts the records on the early side of a read's start, which is included in both directions.
func splitStream(records []*record, from *streams.ReadReq_Options_StreamOptions, backwards bool) int {
	if from.GetEnd() != nil || from.GetRevision() >= uint64(len(records)) {
		return len(records)
	}
	if backwards {
		return int(from.GetRevision()) + 1
	}
	return int(from.GetRevision())
}

// splitAll counts the records before a position. It points between two records, so a read
// forwards includes the record that begins there, and a read backwards does not.
func splitAll(all []*record, end uint64, from *streams.ReadReq_Options_AllOptions) (int, error) {
	commit, prepare := from.GetPosition().GetCommitPosition(), from.GetPosition().GetPreparePosition()
	if from.GetEnd() != nil || commit >= end {
		return len(all), nil
	}
	i, found := slices.BinarySearchFunc(all, commit, func(r *record, commit uint64) int { return cmp.Compare(r.CommitPosition, commit) })
	if !found && commit != 0 || prepare > commit {
		return 0, errInvalidPosition
	}
	return i, nil
}

func window(records []*record, split int, count uint64, backwards bool) []*record {
	n := int(min(count, uint64(len(records))))
	if !backwards {
		return records[split:min(split+n, len(records))]
	}
	records = slices.Clone(records[max(split-n, 0):split])
	slices.Reverse(records)
	return records
}

func send(call streams.Streams_ReadServer, records []*record, fault Fault) (err error) {
	if fault == BreakRead {
		records, err = records[:len(records)/2], status.Error(codes.Unavailable, "Server Is Too Busy")
	}
	for _, r := range records {
		if err := call.Send(frame(r)); err != nil {
			return err
		}
	}
	return err
}

func frame(r *record) *streams.ReadResp {
	event := &streams.ReadResp_ReadEvent{Event: r, Position: &streams.ReadResp_ReadEvent_CommitPosition{CommitPosition: r.CommitPosition}}
	return &streams.ReadResp{Content: &streams.ReadResp_Event{Event: event}}
}

func checkpoint(r *record) *streams.ReadResp {
	at := &streams.ReadResp_Checkpoint{CommitPosition: r.CommitPosition, PreparePosition: r.PreparePosition}
	return &streams.ReadResp{Content: &streams.ReadResp_Checkpoint_{Checkpoint: at}}
}

// subscribe serves the one kind of subscription that Docket makes: from the end of $all, by prefixes of streams.
func (s *Server) subscribe(options *streams.ReadReq_Options, call streams.Streams_ReadServer) error {
	prefixes := options.GetFilter().GetStreamIdentifier().GetPrefix()
	if options.GetAll().GetEnd() == nil || len(prefixes) == 0 {
		return status.Error(codes.Unimplemented, "the double has no such subscription")
	}
	dropped := s.nextDrop()
	seen, _ := s.store.snapshot()
	frames := []*streams.ReadResp{
		{Content: &streams.ReadResp_Confirmation{Confirmation: &streams.ReadResp_SubscriptionConfirmation{SubscriptionId: uuid.NewString()}}},
		{Content: &streams.ReadResp_CaughtUp_{CaughtUp: &streams.ReadResp_CaughtUp{}}},
	}
	for ; ; frames = nil {
		grown := s.store.grown.Next()
		all, _ := s.store.snapshot()
		for i := len(seen); i < len(all); i++ {
			stream := string(all[i].StreamIdentifier.StreamName)
			if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(stream, prefix) }) {
				frames = append(frames, frame(all[i]))
			} else if i%max(int(options.GetFilter().GetMax()), 1) == 0 {
				frames = append(frames, checkpoint(all[i]))
			}
		}
		seen = all
		for _, f := range frames {
			if err := call.Send(f); err != nil {
				return err
			}
		}
		select {
		case <-grown:
		case <-dropped:
			return status.Error(codes.Aborted, "Consumer too slow")
		case <-call.Context().Done():
			return call.Context().Err()
		}
	}
}

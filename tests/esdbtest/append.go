package esdbtest

import (
	"cmp"
	"errors"
	"io"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

func (s streamsService) Append(call streams.Streams_AppendServer) error {
	node, ctx := s.node, call.Context()
	header, err := call.Recv()
	if err := cmp.Or(err, node.thawed(ctx), node.authorize(ctx, false)); err != nil {
		return err
	}
	events, err := receiveEvents(call, cmp.Or(node.options.MaxAppendSize, 1<<20))
	if err != nil {
		return err
	}
	if err := node.redirect(call); err != nil {
		return err
	}
	fault := node.next(&node.appends)
	if fault == LoseRequest {
		return node.unknownOutcome()
	}
	options := header.GetOptions()
	out := node.store.append(string(options.GetStreamIdentifier().GetStreamName()), expectedRevision(options), events)
	switch fault {
	case LoseReply:
		return node.unknownOutcome()
	case Silence:
		<-ctx.Done()
		return ctx.Err()
	default:
		return call.SendAndClose(out.reply())
	}
}

func expectedRevision(options *streams.AppendReq_Options) int64 {
	switch expected := options.GetExpectedStreamRevision().(type) {
	case *streams.AppendReq_Options_Revision:
		return int64(expected.Revision)
	case *streams.AppendReq_Options_NoStream:
		return noStream
	default:
		return anyRevision
	}
}

// receiveEvents hangs up as soon as the cap is passed, so a client that is still sending sees only io.EOF.
func receiveEvents(call streams.Streams_AppendServer, maxSize int) (events []*proposal, err error) {
	for size := 0; ; {
		request, err := call.Recv()
		if errors.Is(err, io.EOF) && len(events) > 0 {
			return events, nil
		} else if err != nil {
			return nil, err
		}
		p := request.GetProposedMessage()
		if size += sizeOf(p); size > maxSize {
			call.SetTrailer(metadata.Pairs("exception", "maximum-append-size-exceeded"))
			return nil, status.Errorf(codes.InvalidArgument, "Maximum Append Size of %d Exceeded.", maxSize)
		}
		events = append(events, p)
	}
}

func (o outcome) reply() *streams.AppendResp {
	if o.last == nil {
		wrong := &streams.AppendResp_WrongExpectedVersion{
			CurrentRevisionOption: &streams.AppendResp_WrongExpectedVersion_CurrentRevision{CurrentRevision: uint64(o.revision)},
		}
		if o.revision == noStream {
			wrong.CurrentRevisionOption = &streams.AppendResp_WrongExpectedVersion_CurrentNoStream{CurrentNoStream: &shared.Empty{}}
		}
		return &streams.AppendResp{Result: &streams.AppendResp_WrongExpectedVersion_{WrongExpectedVersion: wrong}}
	}
	success := &streams.AppendResp_Success{
		CurrentRevisionOption: &streams.AppendResp_Success_CurrentRevision{CurrentRevision: o.last.StreamRevision},
		PositionOption: &streams.AppendResp_Success_Position{
			Position: &streams.AppendResp_Position{CommitPosition: o.last.CommitPosition, PreparePosition: o.last.PreparePosition},
		},
	}
	if o.repeat {
		success.PositionOption = &streams.AppendResp_Success_NoPosition{NoPosition: &shared.Empty{}}
	}
	return &streams.AppendResp{Result: &streams.AppendResp_Success_{Success: success}}
}

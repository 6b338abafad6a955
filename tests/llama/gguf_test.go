//go:build llama

package llama

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
)

// chatTemplate is as strict as those of real models, and writes tool calls in a form that the server has a grammar for.
//
//go:embed template.jinja
var chatTemplate string

// A gguf is a model's file that is being written: its metadata, the list of its tensors, and their numbers.
type gguf struct {
	metadata, list, numbers bytes.Buffer
	keys, tensors           uint64
}

// The format's codes for types of values and of tokens.
const (
	uint32Type, int32Type, float32Type, boolType, stringType, arrayType uint32 = 4, 5, 6, 7, 8, 9
	normalToken, unknownToken, controlToken, byteToken                  int32  = 1, 2, 3, 6
)

const alignment = 32

func put(to *bytes.Buffer, values ...any) {
	for _, v := range values {
		if text, ok := v.(string); ok {
			put(to, uint64(len(text)), []byte(text))
		} else if err := binary.Write(to, binary.LittleEndian, v); err != nil {
			panic(err)
		}
	}
}

func (g *gguf) set(key string, typeAndValue ...any) {
	g.keys++
	put(&g.metadata, key)
	put(&g.metadata, typeAndValue...)
}

// tensor adds rows of 32-bit floats. A single row is a vector.
func (g *gguf) tensor(name string, rows int, number func(row, column int) float32) {
	g.tensors++
	shape := []uint64{width, uint64(rows)}
	if rows == 1 {
		shape = shape[:1]
	}
	put(&g.list, name+".weight", uint32(len(shape)), shape, uint32(0), uint64(g.numbers.Len()))
	for i := range rows * width { // each row is a multiple of the alignment
		put(&g.numbers, number(i/width, i%width))
	}
}

func (g *gguf) bytes() []byte {
	var file bytes.Buffer
	put(&file, []byte("GGUF"), uint32(3), g.tensors, g.keys, g.metadata.Bytes(), g.list.Bytes())
	put(&file, make([]byte, -file.Len()&(alignment-1)), g.numbers.Bytes())
	return file.Bytes()
}

const width = 64

// tinyModel returns a Llama of one layer, whose tokens are single characters. Its weights are random but for two columns,
// which have it prefer lower-case letters and stop after a full stop, so that its noise is text and comes to an end.
// Where a grammar forbids it to stop there, it begins a call, and the grammar writes the rest.
func tinyModel() []byte {
	tokens, types := []any{"<unk>", "<s>", "<|im_end|>", "<|im_start|>", "▁", "<tool_call>\n"},
		[]int32{unknownToken, controlToken, controlToken, controlToken, normalToken, normalToken}
	const end, call = 2, 5
	for b := range 256 {
		tokens, types = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(types, byteToken)
	}
	for c := '!'; c <= '~'; c++ {
		tokens, types = append(tokens, string(c)), append(types, normalToken)
	}
	count := uint64(len(tokens))

	var g gguf
	g.set("general.architecture", stringType, "llama")
	for key, value := range map[string]uint32{
		"llama.context_length": 8192, "llama.embedding_length": width, "llama.feed_forward_length": width, "llama.block_count": 1,
		"llama.attention.head_count": 1, "tokenizer.ggml.unknown_token_id": 0, "tokenizer.ggml.bos_token_id": 1, "tokenizer.ggml.eos_token_id": end,
	} {
		g.set(key, uint32Type, value)
	}
	g.set("llama.attention.layer_norm_rms_epsilon", float32Type, float32(1e-5))
	g.set("tokenizer.chat_template", stringType, chatTemplate)
	g.set("tokenizer.ggml.model", stringType, "llama")
	g.set("tokenizer.ggml.add_space_prefix", boolType, false)
	g.set("tokenizer.ggml.tokens", append([]any{arrayType, stringType, count}, tokens...)...)
	g.set("tokenizer.ggml.token_type", arrayType, int32Type, count, types)
	g.set("tokenizer.ggml.scores", arrayType, float32Type, count, make([]float32, count))

	random := rand.New(rand.NewPCG(1, 2))
	noise := func(_, _ int) float32 { return float32(random.NormFloat64()) / 50 }
	const always, afterStop = 0, 1 // the two columns
	g.tensor("token_embd", len(tokens), func(token, column int) float32 {
		if column == always || column == afterStop && tokens[token] == "." {
			return 1
		}
		return noise(token, column)
	})
	g.tensor("output", len(tokens), func(token, column int) float32 {
		switch text := tokens[token].(string); {
		case column == always && len(text) == 1 && strings.ContainsAny(text, "abcdefghijklmnopqrstuvwxyz."):
			return 3
		case column == always && (token == call || text == "<" || text == "<0x3C>"): // one call is enough
			return -1
		case column == always && (text == "," || text == "<0x2C>"):
			return -2
		case column == afterStop && token == end:
			return 8
		case column == afterStop && token == call:
			return 6
		}
		return noise(token, column)
	})
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		g.tensor(name, 1, func(_, _ int) float32 { return 1 })
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		g.tensor("blk.0."+name, width, func(row, column int) float32 { return noise(row, column) / 4 })
	}
	return g.bytes()
}

package wire

import (
	"cmp"
	"context"
	"slices"
)

// EmbedRequest is the body that both OpenAI and Ollama take.
type EmbedRequest struct {
	Model string   `json:"model"`
	Input []string `json:"input"`
}

// Embed calls OpenAI's embeddings, for a client whose URL includes /v1.
func (c *Client) Embed(ctx context.Context, name string, texts []string) ([][]float32, error) {
	type entry struct {
		Index     int
		Embedding []float32
	}
	var reply struct{ Data []entry }
	if err := c.Compute(ctx, "embeddings", EmbedRequest{name, texts}, &reply); err != nil {
		return nil, err
	}
	slices.SortStableFunc(reply.Data, func(a, b entry) int { return cmp.Compare(a.Index, b.Index) })
	vectors := make([][]float32, len(reply.Data))
	for i, e := range reply.Data {
		vectors[i] = e.Embedding
	}
	return vectors, nil
}

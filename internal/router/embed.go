package router

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hearth/chat"
	"hearth/internal/router/spend"
	"hearth/model"
)

// Embed returns a vector of one size for each text, from call.Model and within
// the spending caps. It has no fallbacks, as two models' vectors cannot be
// compared, and tries once.
func (r *Router) Embed(ctx context.Context, call Call, texts []string) ([][]float32, error) {
	t, err := r.find(call.Model)
	if err != nil {
		return nil, err
	}
	key, _ := r.keys.pick(t, t.keys())
	embedder, ok := r.client(t.Server, key).(model.Embedder)
	if !ok {
		return nil, r.failure(model.NoModel, t.Name+" offers no embeddings. Choose another with `hearth config set embeddings local`.")
	}
	order := spend.Order{Unattended: call.Unattended, Record: spend.Record{Person: call.Person, Model: t.full, Job: "embeddings", Purpose: call.Purpose}}
	order.Price, _ = r.price(t)
	for _, text := range texts {
		order.Prompt += model.Tokens(text)
	}
	hold, err := r.Ledger.Reserve(ctx, order)
	if err != nil {
		return nil, err
	}
	vectors, err := embedder.Embed(ctx, t.model, texts)
	if err != nil && ctx.Err() == nil {
		hold.Release()
		if failure, ok := errors.AsType[*model.Error](err); ok {
			err = r.failure(failure.Class, fmt.Sprintf("%s gave no embeddings: %s", t.full, failure.Message))
		}
		return nil, err
	} else if err != nil {
		hold.Settle(spend.Broken, chat.Usage{Input: order.Prompt})
		return nil, ctx.Err()
	}
	hold.Settle(spend.Answered, chat.Usage{Input: order.Prompt})
	if len(vectors) != len(texts) || slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) == 0 || len(v) != len(vectors[0]) }) {
		return nil, r.failure(model.Unavailable, t.full+" did not answer with one vector for each text. Check that it is an embedding model.")
	}
	return vectors, nil
}

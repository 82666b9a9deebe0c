package api

import (
	"context"
	"errors"
	"io"
	"net/http"

	"hearth/chat"
	"hearth/internal/picture"
	"hearth/internal/rest"
	"hearth/internal/store"
)

func (d door) uploadRoutes() {
	rest.Reply(d.API, rest.Route{
		Pattern: "POST /api/uploads", ID: "uploadImage", Summary: "Store an image, to attach it to a message within a day",
		Status: http.StatusCreated, Upload: "application/octet-stream", Limit: d.UploadLimit(),
	}, func(ctx context.Context, who rest.Identity, _ *rest.None) (a chat.Attachment, err error) {
		data, err := io.ReadAll(rest.Request(ctx).Body)
		if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
			return a, d.UploadLimit().Check(tooLarge.Limit + 1)
		} else if err != nil {
			return a, chat.Problemf(chat.ErrInvalid, "The upload broke off. Send it again.")
		}
		image, err := picture.Fit(data)
		if err != nil {
			return a, err
		}
		a.Blob, err = d.DB.PutBlob(ctx, who.Scope(), store.Blob(image))
		return a, err
	})
	rest.Stream(d.API, rest.Route{Pattern: "GET /api/uploads/{id}", ID: "getUpload", Summary: "An uploaded image", Produces: "image/*"},
		func(ctx context.Context, who rest.Identity, in *struct {
			ID string `path:"id"`
		}, w http.ResponseWriter) error {
			blob, err := d.DB.Blob(ctx, who.Scope(), in.ID)
			if err != nil {
				return err
			}
			w.Header().Set("Content-Type", blob.Type)
			_, _ = w.Write(blob.Data) // the client may have gone
			return nil
		})
}

package picture

import (
	"image"
	"image/draw"
)

// shrink returns a copy of src with no side longer than edge. Each pixel is the
// mean of the area that it covers. It works a row at a time, where the kernels
// of x/image/draw would take 150 MB of scratch space for a phone's photo.
func shrink(src image.Image, edge int) *image.RGBA {
	from := src.Bounds()
	srcW, srcH := from.Dx(), from.Dy()
	long := max(srcW, srcH, edge)
	w, h := max(1, (srcW*edge+long/2)/long), max(1, (srcH*edge+long/2)/long)
	dst := image.NewRGBA(image.Rect(0, 0, w, h))
	row, loaded := image.NewRGBA(image.Rect(0, 0, srcW, 1)), -1
	sums := make([]uint32, len(row.Pix))
	for y := range h {
		clear(sums)
		for sy := y * srcH / h; sy*h < (y+1)*srcH; sy++ {
			if sy != loaded {
				draw.Draw(row, row.Rect, src, from.Min.Add(image.Pt(0, sy)), draw.Src)
				loaded = sy
			}
			weight := uint32(overlap(sy, h, y, srcH))
			for i, v := range row.Pix[:len(sums)] {
				sums[i] += weight * uint32(v)
			}
		}
		narrow(dst.Pix[y*dst.Stride:][:4*w], sums, uint64(srcW)*uint64(srcH))
	}
	return dst
}

// narrow fills a row of pixels from a wider row of sums. The weights of a pixel add up to total.
func narrow(row []uint8, sums []uint32, total uint64) {
	w, srcW := len(row)/4, len(sums)/4
	for x := range w {
		r, g, b, a := total/2, total/2, total/2, total/2
		for sx := x * srcW / w; sx*w < (x+1)*srcW; sx++ {
			weight, s := uint64(overlap(sx, w, x, srcW)), sums[4*sx:][:4]
			r, g, b, a = r+weight*uint64(s[0]), g+weight*uint64(s[1]), b+weight*uint64(s[2]), a+weight*uint64(s[3])
		}
		p := row[4*x:][:4]
		p[0], p[1], p[2], p[3] = uint8(r/total), uint8(g/total), uint8(b/total), uint8(a/total)
	}
}

// overlap is the length that the ith span of length m shares with the jth of length n.
func overlap(i, m, j, n int) int { return min((i+1)*m, (j+1)*n) - max(i*m, j*n) }

// turn sets an image upright: its axes are swapped, and then it is flipped.
type turn struct{ swap, flipX, flipY bool }

func (t turn) apply(src *image.RGBA) *image.RGBA {
	if t == (turn{}) {
		return src
	}
	w, h := src.Rect.Dx(), src.Rect.Dy()
	if t.swap {
		w, h = h, w
	}
	dst := image.NewRGBA(image.Rect(0, 0, w, h))
	for y := range h {
		for x := range w {
			sx, sy := x, y
			if t.flipX {
				sx = w - 1 - x
			}
			if t.flipY {
				sy = h - 1 - y
			}
			if t.swap {
				sx, sy = sy, sx
			}
			dst.SetRGBA(x, y, src.RGBAAt(sx, sy))
		}
	}
	return dst
}

// whiten lays img on white, as JPEG would show what is transparent as black.
func whiten(img *image.RGBA) {
	for p := img.Pix; len(p) >= 4; p = p[4:] {
		behind := 255 - p[3]
		p[0], p[1], p[2], p[3] = p[0]+behind, p[1]+behind, p[2]+behind, 255
	}
}

package suggest

import (
	"fmt"
	"math"
	"slices"

	"kiln/runtime/data"
	"kiln/runtime/data/images"
	"kiln/runtime/data/pixels"
	"kiln/runtime/order"
	"kiln/spec"
)

// takePictures decides the input and its augmentation. classOf gives a file's class, or "".
func (p *problem) takePictures(files []string, classOf func(int) string, r Request, base *spec.Network) error {
	thumbnails, err := p.lookAt(files, classOf)
	if err != nil {
		return err
	}
	if base != nil {
		p.input = *base.Input()
		if e := data.NewEncoding(data.Options{Shape: p.input.Shape}); !e.TakesImages() {
			return fmt.Errorf("%s: the imported network takes %v, but pictures need [1, H, W] or [3, H, W]", r.From, p.input.Shape)
		}
		p.readAs(base.Data)
	}
	if base == nil || base.Data.Resize == "" {
		p.data = append(p.data, line{"resize: stretch", "or crop, or pad, for pictures of other proportions"})
	}
	p.augmentPictures(thumbnails)
	return nil
}

// lookAt decides the input from some of the pictures, and returns those in small.
func (p *problem) lookAt(files []string, classOf func(int) string) (*sampling, error) {
	const thumbnail, mostPictures, mostPixels = 32, 1000, 1e8
	small := data.NewEncoding(data.Options{Shape: []int{3, thumbnail, thumbnail}})
	s := &sampling{geometry: small.Geometry()}
	var widths, heights []int
	seen, channels := 0, 1
	for _, i := range spread(len(files), mostPictures) {
		picture, turn, err := images.Load(files[i])
		if err != nil {
			return nil, err
		}
		size, values := turn.Size(picture.Bounds().Size()), make([]float32, small.Size())
		if err := pixels.Encode(values, picture, turn, small); err != nil {
			return nil, fmt.Errorf("%s: %w", files[i], err)
		}
		if !isGrey(values) {
			channels = 3
		}
		s.samples, s.classes = append(s.samples, values), append(s.classes, classOf(i))
		widths, heights = append(widths, size.X), append(heights, size.Y)
		if seen += size.X * size.Y; seen > mostPixels && len(widths) >= 16 {
			break
		}
	}
	width, height := order.Median(widths), order.Median(heights)
	p.summary = fmt.Sprintf("%s, typically %dx%d", count(p.samples, "picture", "pictures"), width, height)
	width, height = affordable(width, height, p.samples)
	p.input.Shape = spec.Shape{channels, height, width}
	mean, std := s.statistics()
	p.input.Mean, p.input.Std = mean[:channels], std[:channels]
	return s, nil
}

// isGrey allows for the tint that compression leaves, which is small beside the picture's contrast.
func isGrey(rgb []float32) bool {
	plane, tint := len(rgb)/3, min(0.02, 0.1*float64(slices.Max(rgb)-slices.Min(rgb)))
	for i, red := range rgb[:plane] {
		if math.Abs(float64(red-rgb[plane+i]))+math.Abs(float64(red-rgb[2*plane+i])) > tint {
			return false
		}
	}
	return true
}

// affordable shrinks large pictures to a size that trains in minutes. With few
// of them, there is time for more detail.
func affordable(width, height, samples int) (int, int) {
	side := 64.0
	if samples <= 2000 {
		side = 96
	}
	factor := side / math.Sqrt(float64(width)*float64(height))
	if factor >= 1 {
		return width, height
	}
	round := func(n int) int { return min(n, 8*max(1, int(math.Round(float64(n)*factor/8)))) }
	return round(width), round(height)
}

func (p *problem) augmentPictures(s *sampling) {
	if p.loss != spec.CrossEntropy {
		return // a quantity may well depend on position
	}
	_, height, width := p.input.Shape.CHW()
	side := min(height, width)
	if p.mirrors = s.mirrors(); p.mirrors {
		p.data = append(p.data, line{fmt.Sprintf("augment: {shift: %d, flip: true}", side/8), "remove flip if left and right matter"})
	} else if side >= 14 {
		p.data = append(p.data, line{fmt.Sprintf("augment: {shift: %d}", side/14), "no flip: left and right seem to matter"})
	}
}

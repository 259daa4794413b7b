// Package images turns pictures, and folders of them, into samples.
package images

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // formats are recognised by content
	_ "image/jpeg"
	_ "image/png"
	"io"
	"math"

	"github.com/bep/imagemeta"
	_ "github.com/hhrutter/tiff" // x/image/tiff with CMYK and JPEG compression
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/webp"

	"kiln/runtime/data"
)

// Matches reports whether a file that starts with head is a picture.
func Matches(head []byte) bool {
	_, _, err := image.DecodeConfig(bytes.NewReader(head))
	return !errors.Is(err, image.ErrFormat)
}

// Read decodes a picture, turns it upright and writes it into dst as Encode does.
func Read(dst []float32, r io.Reader, e *data.Encoding, limits data.Limits) error {
	limits = limits.OrDefault()
	content, err := io.ReadAll(io.LimitReader(r, limits.Bytes+1))
	if err != nil {
		return err
	}
	if int64(len(content)) > limits.Bytes {
		return fmt.Errorf("%w: the limit is %d bytes", data.ErrTooLarge, limits.Bytes)
	}
	picture, turn, err := decode(content, limits.Pixels)
	if err != nil {
		return err
	}
	return encode(dst, picture, turn, e)
}

func decode(content []byte, mostPixels int) (image.Image, orientation, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(content))
	if err != nil {
		return nil, 0, unreadable(format, err)
	}
	if float64(config.Width)*float64(config.Height) > float64(mostPixels) {
		return nil, 0, fmt.Errorf("%w: %dx%d pixels, and the limit is %d", data.ErrTooLarge, config.Width, config.Height, mostPixels)
	}
	tags := readTags(content, format)
	if format == "tiff" && (tags["SamplesPerPixel"] == 2 || tags["SamplesPerPixel"] > 1 && tags["PlanarConfiguration"] == 2) {
		// The decoder would misread these without a word.
		return nil, 0, unreadable(format, errors.New("grey with transparency, and separate colour planes, are not supported; save it as PNG"))
	}
	picture, _, err := image.Decode(bytes.NewReader(content))
	if err != nil {
		return nil, 0, unreadable(format, err)
	}
	if format == "webp" {
		widenLevels(picture)
	}
	if n := tags["Orientation"]; n >= 1 && n <= 8 {
		return picture, orientation(n - 1), nil
	}
	return picture, 0, nil
}

// widenLevels corrects a lossy WebP picture. It has video's levels (luma from
// 16 to 235), but image.YCbCr is shown with JPEG's, which would wash it out.
func widenLevels(picture image.Image) {
	if transparent, ok := picture.(*image.NYCbCrA); ok {
		picture = &transparent.YCbCr
	}
	p, ok := picture.(*image.YCbCr)
	if !ok {
		return
	}
	widen := func(plane []byte, from, to, span float64) {
		var table [256]byte
		for v := range table {
			table[v] = byte(min(max(math.Round(to+(float64(v)-from)*255/span), 0), 255))
		}
		for i, v := range plane {
			plane[i] = table[v]
		}
	}
	widen(p.Y, 16, 0, 219)
	widen(p.Cb, 128, 128, 224)
	widen(p.Cr, 128, 128, 224)
}

func unreadable(format string, err error) error {
	if errors.Is(err, image.ErrFormat) {
		return errors.New("not a PNG, JPEG, GIF, BMP, TIFF or WebP picture")
	}
	return fmt.Errorf("unreadable %s picture: %w", format, err)
}

// orientation is EXIF's number for how a stored picture is turned, less one.
type orientation int

// transposes reports whether rows and columns change places.
func (o orientation) transposes() bool { return o >= 4 }

// source returns where the upright pixel x, y is in a stored picture of the given size.
func (o orientation) source(x, y, width, height int) (int, int) {
	if o.transposes() {
		x, y = y, x
	}
	if o == 1 || o == 2 || o == 6 || o == 7 {
		x = width - 1 - x
	}
	if o == 2 || o == 3 || o == 5 || o == 6 {
		y = height - 1 - y
	}
	return x, y
}

// exifFormats says, for the formats that have EXIF, what must occur in a file
// that does. Looking for that is far cheaper than parsing.
var exifFormats = map[string]struct {
	format imagemeta.ImageFormat
	mark   string
}{
	"jpeg": {imagemeta.JPEG, "Exif"}, "png": {imagemeta.PNG, "eXIf"},
	"webp": {imagemeta.WebP, "EXIF"}, "tiff": {imagemeta.TIFF, ""},
}

// readTags returns the EXIF tags that say how to read the pixels.
func readTags(content []byte, format string) map[string]uint16 {
	exif, found := exifFormats[format]
	if !found || !bytes.Contains(content, []byte(exif.mark)) {
		return nil
	}
	tags := map[string]uint16{}
	// Viewers show a picture whose metadata is damaged as it is stored.
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(content), ImageFormat: exif.format, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Namespace == "IFD0" && (tag.Tag == "Orientation" || tag.Tag == "SamplesPerPixel" || tag.Tag == "PlanarConfiguration")
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			tags[tag.Tag], _ = tag.Value.(uint16)
			return nil
		},
	})
	return tags
}

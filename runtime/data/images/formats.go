package images

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"slices"

	"github.com/hhrutter/tiff" // x/image/tiff with CMYK and JPEG compression
	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"
)

// format is a kind of picture file. The list is kiln's own and not package
// image's, to which a program may add decoders that read the same files otherwise.
type format struct {
	name   string
	starts []string // '?' is any byte
	config func(io.Reader) (image.Config, error)
	decode func([]byte, image.Config) (image.Image, error) // nil if the format is known only to be refused
	exif   func([]byte) []byte                             // finds the EXIF block
}

const readable = "PNG, JPEG, GIF, BMP, TIFF or WebP"

var formats = []format{
	{"PNG", []string{pngStart}, png.DecodeConfig, plainly(png.Decode), exifOfPNG},
	{"JPEG", []string{"\xff\xd8"}, jpeg.DecodeConfig, plainly(jpeg.Decode), exifOfJPEG},
	{"GIF", []string{"GIF8?a"}, gif.DecodeConfig, decodeGIF, nil},
	{"BMP", []string{"BM????\x00\x00\x00\x00"}, bmp.DecodeConfig, plainly(bmp.Decode), nil},
	{"TIFF", []string{"II*\x00", "MM\x00*"}, tiff.DecodeConfig, decodeTIFF, func(content []byte) []byte { return content }},
	{"WebP", []string{"RIFF????WEBPVP8"}, webp.DecodeConfig, decodeWebP, exifOfWebP},
	{name: "BigTIFF", starts: []string{"II+\x00", "MM\x00+"}},
	{name: "HEIF", starts: []string{"\x00???ftyphei", "\x00???ftypmif1"}},
	{name: "AVIF", starts: []string{"\x00???ftypavi"}},
	{name: "JPEG XL", starts: []string{"\xff\x0a", "\x00\x00\x00\x0cJXL "}},
	{name: "JPEG 2000", starts: []string{"\xff\x4f\xff\x51", "\x00\x00\x00\x0cjP  "}},
}

// formatOf returns the format of a file that starts with head, or nil.
func formatOf(head []byte) *format {
	matches := func(start string) bool {
		return slices.EqualFunc([]byte(start), head[:min(len(head), len(start))], func(want, got byte) bool { return want == got || want == '?' })
	}
	for i := range formats {
		if slices.ContainsFunc(formats[i].starts, matches) {
			return &formats[i]
		}
	}
	return nil
}

// plainly is for a decoder whose result needs no correction.
func plainly(decode func(io.Reader) (image.Image, error)) func([]byte, image.Config) (image.Image, error) {
	return func(content []byte, _ image.Config) (image.Image, error) { return decode(bytes.NewReader(content)) }
}

// decodeGIF returns the first frame in its place on the screen, which it need not fill.
func decodeGIF(content []byte, config image.Config) (image.Image, error) {
	frame, err := gif.Decode(bytes.NewReader(content))
	whole := image.Rect(0, 0, config.Width, config.Height)
	if err != nil || frame.Bounds() == whole {
		return frame, err
	}
	screen := image.NewRGBA(whole)
	draw.Draw(screen, whole, frame, image.Point{}, draw.Src)
	return screen, nil
}

package images

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"math/bits"
	"slices"

	"github.com/hhrutter/tiff" // x/image/tiff with CMYK and JPEG compression

	"kiln/runtime/data/internal/fax"
)

// TIFF's numbers for what samples mean,
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgb         = 2
	palette     = 3
	cmyk        = 5
	yCbCr       = 6
)

// and for how they are compressed.
const (
	uncompressed = 1
	faxRuns      = 2
	faxGroup3    = 3
	faxGroup4    = 4
	oldJPEG      = 6
	newJPEG      = 7
	packBits     = 32773
)

// tiffFile is a TIFF file with what its first directory says.
type tiffFile struct {
	tags
	content                                 []byte
	photometric, compression, samples, bits int
}

func readTIFF(content []byte) tiffFile {
	t := readTags(content, "PhotometricInterpretation", "Compression", "SamplesPerPixel", "BitsPerSample", "ExtraSamples",
		"PlanarConfiguration", "FillOrder", "Predictor", "InkSet", "T4Options", "SampleFormat",
		"RowsPerStrip", "StripOffsets", "StripByteCounts", "TileWidth", "TileOffsets")
	return tiffFile{
		t, content, t.first("PhotometricInterpretation", whiteIsZero), t.first("Compression", uncompressed),
		t.first("SamplesPerPixel", max(1, len(t["BitsPerSample"]))), t.first("BitsPerSample", 1),
	}
}

// tiffConfig lets through only the variants that the library reads right, or whose result can be mended.
func tiffConfig(content []byte) (image.Config, error) {
	if variant := readTIFF(content).unsupported(); variant != "" {
		return image.Config{}, fmt.Errorf("%s is not supported; save it as PNG", variant)
	}
	return tiff.DecodeConfig(bytes.NewReader(content))
}

func decodeTIFF(content []byte, config image.Config) (image.Image, error) {
	f := readTIFF(content)
	decode := plainly(tiff.Decode)
	if f.compression == faxGroup3 && f.tags["TileWidth"] == nil {
		decode = f.decodeGroup3
	}
	picture, err := decode(content, config)
	if err != nil {
		return nil, err
	}
	return f.mend(picture), nil
}

func (f tiffFile) isFax() bool { return f.compression >= faxRuns && f.compression <= faxGroup4 }

func (f tiffFile) isJPEG() bool { return f.compression == oldJPEG || f.compression == newJPEG }

// unsupported names the file's variant if the library cannot read it, or would misread it without a word.
func (f tiffFile) unsupported() string {
	model := map[int]struct {
		name    string
		samples int
	}{whiteIsZero: {"grey", 1}, blackIsZero: {"grey", 1}, rgb: {"RGB", 3}, palette: {"a palette", 1}, cmyk: {"CMYK", 4}, yCbCr: {"YCbCr", 3}}[f.photometric]
	hasAlpha := f.photometric == rgb && f.samples == 4
	switch {
	case model.name == "":
		return fmt.Sprintf("photometric interpretation %d (such as Lab, or a camera's raw data)", f.photometric)
	case f.first("SampleFormat", 1) != 1:
		return "a signed or floating-point sample"
	case f.samples != model.samples && !hasAlpha, f.samples != max(1, len(f.tags["BitsPerSample"])):
		return fmt.Sprintf("%s with %d samples to a pixel", model.name, f.samples)
	case f.samples > 1 && f.first("PlanarConfiguration", 1) != 1:
		return model.name + " in separate planes"
	case f.photometric == palette && f.bits > 8, f.photometric == cmyk && f.bits != 8:
		return fmt.Sprintf("%s with %d bits to a sample", model.name, f.bits)
	case f.photometric == cmyk && f.first("InkSet", 1) != 1:
		return "a set of inks other than CMYK"
	case f.isFax() && (f.bits != 1 || f.photometric > blackIsZero):
		return "fax compression of more than black and white"
	case !f.isFax() && !f.isJPEG() && f.first("FillOrder", 1) != 1:
		return "a reversed order of bits (FillOrder 2) without fax compression"
	case (f.compression == uncompressed || f.compression == packBits) && f.first("Predictor", 1) != 1:
		return "a predictor without LZW or Deflate compression"
	case f.isJPEG() && !f.isReadableJPEG():
		return fmt.Sprintf("JPEG compression of %s with %d samples to a pixel", model.name, f.samples)
	}
	return ""
}

// isReadableJPEG reports whether the JPEG decoder, which sees no tags, takes the samples for what they are.
func (f tiffFile) isReadableJPEG() bool {
	if f.photometric != rgb || f.samples != 3 {
		return f.photometric <= blackIsZero || f.photometric == yCbCr
	}
	start := min(max(f.first("StripOffsets", f.first("TileOffsets", 0)), 0), len(f.content))
	config, err := jpeg.DecodeConfig(bytes.NewReader(f.content[start:]))
	return err == nil && config.ColorModel == color.RGBAModel
}

// decodeGroup3 stands in for the library, which lacks the filling and the 2-D coding that fax software uses.
func (f tiffFile) decodeGroup3(content []byte, config image.Config) (image.Image, error) {
	picture := image.NewGray(image.Rect(0, 0, config.Width, config.Height))
	offsets, sizes := f.tags["StripOffsets"], f.tags["StripByteCounts"]
	rows := min(f.first("RowsPerStrip", config.Height), config.Height)
	if rows <= 0 || config.Width == 0 {
		return nil, errors.New("its strips are empty")
	}
	i := 0
	for strip := range slices.Chunk(picture.Pix, rows*config.Width) {
		if i >= min(len(offsets), len(sizes)) || offsets[i] < 0 || sizes[i] < 0 || sizes[i] > len(content)-offsets[i] {
			return nil, errors.New("the file is cut short")
		}
		coded := content[offsets[i]:][:sizes[i]]
		if f.first("FillOrder", 1) == 2 {
			coded = slices.Clone(coded)
			for k, v := range coded {
				coded[k] = bits.Reverse8(v)
			}
		}
		if err := fax.DecodeGroup3(strip, config.Width, coded, f.first("T4Options", 0)&1 != 0); err != nil {
			return nil, fmt.Errorf("strip %d: %w", i+1, err)
		}
		i++
	}
	return picture, nil
}

// mend applies the tags that the decoders overlook.
func (f tiffFile) mend(picture image.Image) image.Image {
	const unspecified, premultiplied, straight = 0, 1, 2
	fourth := premultiplied
	if f.samples == 4 {
		fourth = f.first("ExtraSamples", straight)
	}
	switch p := picture.(type) {
	case *image.Gray:
		if f.isFax() && f.photometric == blackIsZero || f.isJPEG() && f.photometric == whiteIsZero {
			for i := range p.Pix {
				p.Pix[i] ^= 0xff
			}
		}
	case *image.RGBA:
		switch fourth {
		case unspecified:
			makeOpaque(p.Pix, 1)
		case straight:
			return (*image.NRGBA)(p)
		}
	case *image.RGBA64:
		switch fourth {
		case unspecified:
			makeOpaque(p.Pix, 2)
		case straight:
			return (*image.NRGBA64)(p)
		}
	}
	return picture
}

// makeOpaque fills the fourth sample, of the given size, in each pixel.
func makeOpaque(pix []byte, size int) {
	for pixel := range slices.Chunk(pix, 4*size) {
		copy(pixel[3*size:], "\xff\xff")
	}
}

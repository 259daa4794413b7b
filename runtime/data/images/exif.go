package images

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/bep/imagemeta"
	"golang.org/x/image/riff"

	"kiln/runtime/data/pixels"
)

// An EXIF block is laid out as a TIFF file is. The blocks are found here, because
// imagemeta misses some that viewers honour.

const (
	exifPrefix = "Exif\x00\x00" // due in JPEG, and left in by some writers elsewhere
	pngStart   = "\x89PNG\r\n\x1a\n"
)

func exifOfJPEG(content []byte) []byte {
	const app1, startOfScan = 0xe1, 0xda
	for rest := content[2:]; len(rest) >= 4 && string(rest[:2]) != string([]byte{0xff, startOfScan}); {
		marker, size := rest[1], int(binary.BigEndian.Uint16(rest[2:]))
		if rest[0] != 0xff || marker == 0xff || marker == 0 { // filling, or stray bytes
			rest = rest[1:]
			continue
		}
		if size < 2 || size > len(rest)-2 {
			break
		}
		if segment := rest[4 : 2+size]; marker == app1 && bytes.HasPrefix(segment, []byte(exifPrefix)) {
			return segment
		}
		rest = rest[2+size:]
	}
	return nil
}

func exifOfPNG(content []byte) []byte {
	const header, checksum = 8, 4
	for rest := content[len(pngStart):]; len(rest) >= header+checksum; {
		size := int64(binary.BigEndian.Uint32(rest))
		if size > int64(len(rest)-header-checksum) {
			break
		}
		if string(rest[4:header]) == "eXIf" {
			return rest[header:][:size]
		}
		rest = rest[header+size+checksum:]
	}
	return nil
}

func exifOfWebP(content []byte) []byte {
	_, chunks, err := riff.NewReader(bytes.NewReader(content))
	for err == nil {
		var id riff.FourCC
		var chunk io.Reader
		if id, _, chunk, err = chunks.Next(); string(id[:]) == "EXIF" {
			block, _ := io.ReadAll(chunk) // one that is cut short may still hold the orientation
			return block
		}
	}
	return nil
}

// orientationIn takes a picture whose metadata is damaged as upright, as viewers do.
func orientationIn(block []byte) pixels.Orientation {
	if block == nil {
		return pixels.Upright
	}
	for bytes.HasPrefix(block, []byte(exifPrefix)) {
		block = block[len(exifPrefix):]
	}
	if n := readTags(block, "Orientation").first("Orientation", 1); n >= 1 && n <= 8 {
		return pixels.Orientation(n - 1)
	}
	return pixels.Upright
}

// tags holds the whole numbers of a TIFF file's first directory, by name.
type tags map[string][]int

// readTags returns those of the named tags that come before any damage.
func readTags(block []byte, names ...string) tags {
	const largestTag = 1 << 18 // bytes: the offsets of 65,536 strips
	found := tags{}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(block), ImageFormat: imagemeta.TIFF, Sources: imagemeta.EXIF, LimitTagSize: largestTag,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" && slices.Contains(names, tag.Tag) },
		HandleTag: func(tag imagemeta.TagInfo) error {
			// A value may be an integer of any type, a list of them, or that as text.
			for word := range strings.FieldsSeq(strings.Trim(fmt.Sprint(tag.Value), "[]")) {
				if n, err := strconv.Atoi(word); err == nil {
					found[tag.Tag] = append(found[tag.Tag], n)
				}
			}
			return nil
		},
	})
	return found
}

func (t tags) first(name string, otherwise int) int {
	if len(t[name]) == 0 {
		return otherwise
	}
	return t[name][0]
}

// Package sounds turns WAV files into spectrograms. It needs only the standard library.
package sounds

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// wave is a WAV file whose samples are still as it stores them.
type wave struct {
	order          binary.ByteOrder
	code           uint16
	channels, rate int
	width          int // bytes in a sample
	stored         []byte
}

// The codes of the encodings that are read.
const (
	pcm        = 1
	float      = 3
	aLaw       = 6
	muLaw      = 7
	extensible = 0xfffe
)

func isWave(head []byte) bool {
	if len(head) < 12 || string(head[8:12]) != "WAVE" {
		return false
	}
	container := string(head[:4])
	return container == "RIFF" || container == "RIFX" || container == "RF64" || container == "BW64"
}

// Matches reports whether a file that starts with head is a sound, of a format that is read or not.
func Matches(head []byte) bool {
	for _, magic := range []string{"fLaC\x00", "fLaC\x80", "OggS\x00", "ID3\x02", "ID3\x03", "ID3\x04", "\xff\xfb", "\xff\xf3", "FORM\x00"} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return true
		}
	}
	return isWave(head) || len(head) > 11 && string(head[4:11]) == "ftypM4A"
}

var errCutShort = errors.New("the WAV file is cut short")

func parseWave(content []byte) (*wave, error) {
	if !isWave(content) {
		return nil, errors.New("not a WAV file; convert it, as with ffmpeg -i FILE FILE.wav")
	}
	w := &wave{order: binary.LittleEndian}
	if content[3] == 'X' {
		w.order = binary.BigEndian
	}
	for rest := content[12:]; len(rest) >= 8; {
		name, size, body := string(rest[:4]), int64(w.order.Uint32(rest[4:])), rest[8:]
		switch {
		case name == "data" && w.channels == 0:
			return nil, errors.New("the WAV file does not say how its samples are stored")
		case name == "data":
			return w, w.takeSamples(body, size)
		case size > int64(len(body)):
			return nil, errCutShort
		case name == "fmt ":
			if err := w.takeFormat(body[:size]); err != nil {
				return nil, err
			}
		}
		if rest = body[size:]; size%2 == 1 && len(rest) > 0 && rest[0] == 0 { // not every writer pads
			rest = rest[1:]
		}
	}
	return nil, errCutShort
}

func (w *wave) takeFormat(chunk []byte) error {
	if len(chunk) < 16 {
		return errCutShort
	}
	if w.code = w.order.Uint16(chunk); w.code == extensible && len(chunk) >= 28 {
		w.code = w.order.Uint16(chunk[24:]) | w.order.Uint16(chunk[26:]) // the start of a GUID, which writers order in either way
	}
	w.channels, w.rate = int(w.order.Uint16(chunk[2:])), int(min(w.order.Uint32(chunk[4:]), math.MaxInt32))
	frame, bits := int(w.order.Uint16(chunk[12:])), int(w.order.Uint16(chunk[14:]))
	if w.width = (bits + 7) / 8; w.width == 3 && frame == 4*w.channels {
		return errors.New("the WAV file keeps 24 bits in 32 without saying where; convert it to plain PCM")
	}
	switch {
	case w.channels == 0:
		return errors.New("the WAV file has no channels")
	case w.code == pcm && w.width >= 1 && w.width <= 4, w.code == float && (bits == 32 || bits == 64), (w.code == aLaw || w.code == muLaw) && bits == 8:
		return nil
	}
	return fmt.Errorf("the WAV file is compressed (encoding %#x, of %d bits); convert it to PCM, as with ffmpeg -i FILE plain.wav", w.code, bits)
}

// takeSamples allows for a size that was never filled in, as in a file that was written to a pipe.
func (w *wave) takeSamples(body []byte, size int64) error {
	const placeholder, slack = 0x7fff0000, 64
	switch there := int64(len(body)); {
	case size == 0, size >= placeholder && size > there:
	case size > there+slack:
		return errCutShort
	default:
		body = body[:min(size, there)]
	}
	w.stored = body
	return nil
}

func (w *wave) frames() int { return len(w.stored) / (w.channels * w.width) }

func (w *wave) recording() Recording {
	values := make([]float32, w.frames()*w.channels)
	if w.code == pcm && w.width == 2 && w.order == binary.LittleEndian { // most files, and several times as fast
		for i := range values {
			values[i] = float32(int16(binary.LittleEndian.Uint16(w.stored[2*i:]))) / (1 << 15)
		}
		return Recording{values, w.channels, w.rate}
	}
	for i := range values {
		values[i] = w.value(w.stored[i*w.width:][:w.width])
	}
	return Recording{values, w.channels, w.rate}
}

// value returns a sample on a scale from -1 to 1.
func (w *wave) value(stored []byte) float32 {
	switch {
	case w.code == float && w.width == 4:
		return math.Float32frombits(w.order.Uint32(stored))
	case w.code == float:
		return float32(math.Float64frombits(w.order.Uint64(stored)))
	case w.code != pcm:
		return expand(stored[0], w.code)
	case w.width == 1:
		return (float32(stored[0]) - 128) / 128
	}
	var whole uint32
	for i, b := range stored {
		if w.order == binary.BigEndian {
			whole |= uint32(b) << (24 - 8*i)
		} else {
			whole = whole>>8 | uint32(b)<<24
		}
	}
	return float32(int32(whole)) / (1 << 31)
}

// expand undoes the two logarithmic encodings of G.711: a sign, three bits of exponent and four of mantissa.
func expand(b byte, code uint16) float32 {
	var size int
	if code == muLaw {
		const bias = 0x84
		size = (int(^b&15)<<3+bias)<<(^b>>4&7) - bias
	} else if exponent, mantissa := (b^0x55)>>4&7, int((b^0x55)&15)<<4+8; exponent == 0 {
		size = mantissa
	} else {
		size = (mantissa + 0x100) << (exponent - 1)
	}
	if b < 0x80 {
		size = -size
	}
	return float32(size) / (1 << 15)
}

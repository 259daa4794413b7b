package train

import "kiln/runtime/data"

// runFormat marks the runs whose data is fitted in today's way.
const runFormat = 2

// refitAsInFormat1 reads the data again for a run that began in format 1. A
// checkpoint holds no encoding, and its weights fit only the one that they were trained with.
func (r *run) refitAsInFormat1() error {
	first := data.NewEncoding(r.job.Options)
	first.ByteRange = nil // format 1 divided bytes by 255 whatever the spec's std
	first.Version, first.InputScaling = data.FirstVersion, r.job.Encoding.InputScaling
	r.closeData()
	r.job.Encoding = first
	return r.readData()
}

package read

import (
	"bytes"
	"context"
	"io"
)

// From reads the table in src, which messages call name.
func From(ctx context.Context, src io.Reader, name string, opts Options) (*Frame, error) {
	r := &reader{ctx: ctx, Options: opts, Frame: Frame{Source: name}, meter: &meter{ctx: ctx}}
	defer r.meter.finish()
	err := r.read(src)
	if ctx.Err() != nil { // a reading that is cut short looks like a damaged file
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return &r.Frame, nil
}

func (r *reader) read(src io.Reader) error {
	data, err := r.load(src)
	if err != nil {
		return err
	}
	r.stored = len(data)
	data, err = r.unpack(data)
	if err != nil {
		return err
	}
	isWorkbook := bytes.HasPrefix(data, zipMagic)
	switch {
	case r.Sheet != "" && !isWorkbook:
		return r.errorf("only an xlsx workbook has sheets; leave out gp.Sheet or --sheet")
	case r.Separator != 0 && (isWorkbook || isParquet(data)):
		return r.errorf("only a text file has a separator; leave out gp.Sep or --sep")
	case isWorkbook:
		r.format = workbookFile
		return r.readWorkbook(data)
	case isParquet(data):
		r.format = parquetFile
		return r.readParquet(data)
	}
	return r.readText(data)
}

func (r *reader) readText(data []byte) error {
	text, err := r.checkText(data)
	if err != nil {
		return err
	}
	if r.Separator == 0 {
		switch document, isJSON := asJSON(text); {
		case isJSON:
			r.format = jsonFile
			return r.readJSON(document)
		case isARFF(text):
			return r.readARFF(text)
		case isIPAC(text):
			return r.readIPAC(text)
		}
	}
	src, err := r.splitText(text)
	if err != nil {
		return err
	}
	return r.readRows(src)
}

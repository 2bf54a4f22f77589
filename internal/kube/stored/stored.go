// Package stored holds objects as an input has them. Analysis reads a reduced copy, and inquest serve needs every field.
package stored

import (
	"bytes"
	"sync"
	"time"
	"weak"

	"github.com/klauspost/compress/s2"
)

// Cluster is what an input holds of one cluster.
type Cluster struct {
	// Name is the name that the recorder gave the cluster, such as that of its context.
	// Unlike the label, it is set even if the run has only one cluster.
	Name string
	// Version is that of the API server, or empty if the input does not say.
	Version string
	Objects []*Object
	// Definitions are what a bundle keeps in place of CRDs. Where two for one kind disagree, the first counts.
	Definitions []Definition
}

// Object is the JSON of one object, with what is needed to find it. The text may hold secrets.
type Object struct {
	// APIVersion and Kind may come from the list that the object was in, and APIVersion may be empty.
	APIVersion, Kind string
	Namespace, Name  string
	// Read is set for an object from a bundle, which was scrubbed before it was written. It is the Read.What of its list.
	Read string
	// HasSpec is set if the collector was told to keep the whole spec and status of a custom resource.
	HasSpec bool
	// Deleted is when a recorder saw the object go, or zero.
	Deleted time.Time

	block      *block
	start, end int32
}

// FromBundle reports whether inquest's own collector wrote the object.
func (o *Object) FromBundle() bool { return o.Read != "" }

// JSON returns the object's text, which must not be changed.
func (o *Object) JSON() []byte { return o.block.text()[o.start:o.end] }

// blockSize is how much text is compressed together. Neighbours in a list repeat most of each other, so a block
// of replicas takes about an eighth of its size.
const blockSize = 64 << 10

type block struct {
	packed []byte
	mu     sync.Mutex
	// unpacked caches the decompressed text until the next garbage collection, since neighbouring objects tend to be read together.
	unpacked weak.Pointer[[]byte]
}

func (b *block) text() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	if text := b.unpacked.Value(); text != nil {
		return *text
	}
	text, _ := s2.Decode(nil, b.packed) // Packer encoded it
	b.unpacked = weak.Make(&text)
	return text
}

// Packer compresses the JSON of objects in shared blocks. The zero value is ready to use.
type Packer struct {
	objects []*Object
	block   *block
	text    []byte
}

// Add copies the JSON of an object.
func (p *Packer) Add(object *Object, json []byte) {
	if p.block == nil {
		p.block = &block{}
	}
	object.block, object.start = p.block, int32(len(p.text))
	p.text = append(p.text, json...)
	object.end = int32(len(p.text))
	p.objects = append(p.objects, object)
	if len(p.text) >= blockSize {
		p.closeBlock()
	}
}

// Objects returns all that was added. Object.JSON must not be called before this.
func (p *Packer) Objects() []*Object {
	if p.block != nil {
		p.closeBlock()
	}
	return p.objects
}

func (p *Packer) closeBlock() {
	p.block.packed = bytes.Clone(s2.Encode(nil, p.text))
	p.block, p.text = nil, p.text[:0]
}

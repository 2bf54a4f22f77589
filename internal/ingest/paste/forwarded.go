package paste

import (
	"github.com/inquest/inquest/internal/ingest/text/describe"
	"github.com/inquest/inquest/internal/ingest/text/output"
	tables "github.com/inquest/inquest/internal/ingest/text/table"
	"github.com/inquest/inquest/internal/kube/columns"
	"github.com/inquest/inquest/internal/kube/kinds"
)

// These names lead to the packages under text, for the callers that do not name those yet.

var (
	parseTime  = output.ParseTime
	isFluxKind = output.IsFluxKind
	eventRow   = tables.EventIn
	columnGap  = columns.Gap
	headerRow  = matcher(tables.IsHeader)
	fieldLine  = matcher(describe.IsField)
)

type matcher func(string) bool

func (m matcher) MatchString(text string) bool { return m(text) }

func (*reader) kindSpelled(resource string) kinds.Printed { return output.KindSpelled(resource) }

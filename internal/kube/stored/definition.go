package stored

// Definition is what kubectl needs to know of a custom kind. It has the form of a CRD's spec, without the schema.
type Definition struct {
	Group    string    `json:"group"`
	Names    Names     `json:"names"`
	Scope    string    `json:"scope"`
	Versions []Version `json:"versions"`
	// FromDiscovery is set if the CRD was not read. The kind's columns are then unknown.
	FromDiscovery bool `json:"fromDiscovery,omitempty"`
}

// Names are the names by which kubectl finds a kind.
type Names struct {
	Kind       string   `json:"kind"`
	Plural     string   `json:"plural"`
	Singular   string   `json:"singular,omitempty"`
	ShortNames []string `json:"shortNames,omitempty"`
	Categories []string `json:"categories,omitempty"`
}

// Version is one API version of a custom kind.
type Version struct {
	Name             string            `json:"name"`
	Storage          bool              `json:"storage,omitempty"`
	Columns          []Column          `json:"additionalPrinterColumns,omitempty"`
	SelectableFields []SelectableField `json:"selectableFields,omitempty"`
}

// Column is a column that a CRD adds to kubectl get.
type Column struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Priority int32  `json:"priority,omitempty"`
	JSONPath string `json:"jsonPath"`
}

// SelectableField is a field that a field selector may name.
type SelectableField struct {
	JSONPath string `json:"jsonPath"`
}

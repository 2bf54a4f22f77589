package report

var markdownFormat = format{name: "markdown"}

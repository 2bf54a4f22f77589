package report

var htmlFormat = format{name: "html"}

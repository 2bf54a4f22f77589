package report

var dotFormat = format{name: "dot"}

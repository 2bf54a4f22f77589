package markdown

var MermaidBlock = mermaidBlock

package mean

var zero = Kind{Name: "zero", Doc: "zero"}

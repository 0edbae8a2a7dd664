package modelfile

import "fmt"

// A Kind is what a saved file holds.
type Kind string

// The kinds.
const (
	Model     Kind = "model"
	Groups    Kind = "groups"
	Mixture   Kind = "mixture"
	Embedding Kind = "embedding"
	Forecast  Kind = "forecast"
	Forecasts Kind = "forecasts"
)

var kinds = map[Kind]struct{ what, loader string }{
	Model:     {"one model", "gp.Load"},
	Groups:    {"the models of many groups", "gp.LoadGroups"},
	Mixture:   {"a mixture", "gp.LoadMixture"},
	Embedding: {"an embedding", "gp.LoadEmbedding"},
	Forecast:  {"a forecast", "gp.LoadForecast"},
	Forecasts: {"the forecasts of many series", "gp.LoadForecasts"},
}

// A KindError reports a file that another call opens.
type KindError struct{ Found, Wanted Kind }

func (e *KindError) Error() string {
	found, known := kinds[e.Found]
	if !known {
		return fmt.Sprintf("the file holds a saved %.40s, which %s does not open", e.Found, kinds[e.Wanted].loader)
	}
	return fmt.Sprintf("the file holds %s, not %s; open it with %s", found.what, kinds[e.Wanted].what, found.loader)
}

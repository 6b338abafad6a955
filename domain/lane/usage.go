package lane

// Usage is what one run of an agent took, as its program reports it. What it does not report is absent, and never zero.
type Usage struct {
	Seconds      float64  `json:"seconds"`
	InputTokens  *int64   `json:"input_tokens,omitzero" doc:"With those that were cached."`
	CachedTokens *int64   `json:"cached_tokens,omitzero"`
	OutputTokens *int64   `json:"output_tokens,omitzero"`
	CostUSD      *float64 `json:"cost_usd,omitzero"`
}

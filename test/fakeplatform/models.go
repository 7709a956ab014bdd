package fakeplatform

// The catalogue has the codes that lua-cli's own types and docs give as examples.
func init() {
	route("GET /agents/self-serve/models", func(*call) (int, any) {
		return ok([]object{
			{"provider": "openai", "code": "openai/gpt-4o", "description": "A general model"},
			{"provider": "openai", "code": "openai/gpt-4o-mini", "description": "A small model"},
			{"provider": "google", "code": "google/gemini-3.8-flash", "description": "A fast model"},
		})
	})
}

package config

// E2E is the section of `testwright e2e` and of the tools that generate browser and API tests.
type E2E struct {
	Shared
	Framework         string `option:"framework" oneof:"playwright cypress postman restclient oxtest scenario"`
	Style             string `option:"style" oneof:"comprehensive smoke minimal"`
	BaseURL           string `option:"base_url"`
	URLFilter         string `option:"url_filter"`
	Assertions        string `option:"assertions,path"`
	StorageState      string `option:"storage_state,path"`
	IgnoreHTTPSErrors bool   `option:"ignore_https_errors"`
	Reset             string `option:"reset"`
	Out               string `option:"out,path"`
}

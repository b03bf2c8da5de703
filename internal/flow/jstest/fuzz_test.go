package jstest

import "testing"

// A configuration is any program, so reading it must end whatever it holds.
func FuzzConfig(f *testing.F) {
	f.Add("const dir = process.env.D ?? './e2e'; /* a */ export default defineConfig({ testDir: dir, timeout: 30 * 1000, use: { baseURL: `http://a` } })")
	f.Add("const a = b, b = a; module.exports = { testDir: a, testMatch: [/x\\//, '*.ts'")
	f.Fuzz(func(t *testing.T, text string) {
		config := readConfig("playwright.config.ts", text)
		parsedConfigs.Clear()
		for key := range config.members {
			if config.Number(key); config.Default(key) != "" && len(config.Literals(key)) == 0 {
				t.Fatalf("%s has a default and no literal", key)
			}
		}
	})
}

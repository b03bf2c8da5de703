package project

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/toolchain"
)

// Resolve returns the file that an import in the file from leads to, by Node's rules and the paths of the
// nearest tsconfig.json; or "" if there is none.
func Resolve(from, name string) (path string) {
	resolver := api.Plugin{Name: "resolve", Setup: func(build api.PluginBuild) {
		build.OnStart(func() (api.OnStartResult, error) {
			for _, kind := range []api.ResolveKind{api.ResolveJSRequireCall, api.ResolveJSImportStatement} {
				if found := build.Resolve(name, api.ResolveOptions{ResolveDir: filepath.Dir(from), Importer: from, Kind: kind}); path == "" && !found.External {
					path = found.Path
				}
			}
			return api.OnStartResult{}, nil
		})
	}}
	extensions := []string{".js", ".json", ".cjs", ".mjs", ".jsx", ".ts", ".tsx"}
	if IsTypeScript(from) {
		extensions = append([]string{".ts", ".tsx"}, extensions...)
	}
	api.Build(api.BuildOptions{
		Bundle: true, Platform: api.PlatformNode, MainFields: []string{"main"}, Conditions: []string{}, ResolveExtensions: extensions,
		AbsWorkingDir: filepath.Dir(from), Plugins: []api.Plugin{resolver}, LogLevel: api.LogLevelSilent,
	})
	return path
}

// Strip makes CommonJS of the text of a file, without its types. import.meta becomes the variable meta.
func Strip(path, text, meta string) (string, error) {
	loader := api.LoaderJSX
	if IsTypeScript(path) {
		if loader = api.LoaderTS; strings.HasSuffix(path, "x") {
			loader = api.LoaderTSX
		}
	}
	own, settings := CompilerOptions(filepath.Dir(path)), map[string]any{}
	for _, name := range []string{"experimentalDecorators", "useDefineForClassFields", "target", "jsxFactory", "jsxImportSource"} {
		if value, ok := own[name]; ok {
			settings[name] = value
		}
	}
	raw, err := json.Marshal(map[string]any{"compilerOptions": settings})
	if err != nil {
		return "", err
	}
	result := api.Transform(text, api.TransformOptions{
		Loader: loader, Format: api.FormatCommonJS, Target: api.ES2022, JSX: api.JSXAutomatic, TsconfigRaw: string(raw), Charset: api.CharsetUTF8,
		Define: map[string]string{"import.meta": meta}, Supported: map[string]bool{"dynamic-import": false}, LogLevel: api.LogLevelSilent,
	})
	return string(result.Code), failure(result.Errors)
}

// IsJavaScript reports whether text parses without TypeScript's additions.
func IsJavaScript(text string) bool {
	return len(api.Transform(text, api.TransformOptions{Loader: api.LoaderJSX, LogLevel: api.LogLevelSilent}).Errors) == 0
}

// Bundle makes one file of a test and the project's files that it imports: an ES module, or else CommonJS.
func Bundle(path string, asModule bool) (string, error) {
	options := api.BuildOptions{
		EntryPoints: []string{path}, AbsWorkingDir: filepath.Dir(path), Bundle: true, Packages: api.PackagesExternal, KeepNames: true,
		Platform: api.PlatformNode, Format: api.FormatCommonJS, Target: api.ES2022, JSX: api.JSXAutomatic, LogLevel: api.LogLevelSilent,
		Define: map[string]string{"import.meta.url": "__url"},
		Banner: map[string]string{"js": `"use strict"; const __url = require("node:url").pathToFileURL(__filename).href;`},
	}
	if asModule {
		options.Format, options.Define = api.FormatESModule, nil
		options.Banner["js"] = `const require = (await import("node:module")).createRequire(import.meta.url);`
	}
	result := api.Build(options)
	if err := failure(result.Errors); err != nil {
		return "", err
	}
	return string(result.OutputFiles[0].Contents), nil
}

func failure(messages []api.Message) error {
	if len(messages) == 0 {
		return nil
	}
	return errors.New("cannot compile it: " + messages[0].Text)
}

// extras finds the comments and trailing commas that tsconfig.json allows, and strings, which may hold the like.
var extras = lazyre.New(`(?s)"(?:\\.|[^"\\])*"|//[^\n]*|/\*.*?\*/|,\s*[}\]]`)

// readJSON reads what it can of a file of settings. What it cannot is left as it was.
func readJSON(path string, into any) {
	data, _ := os.ReadFile(path)
	text := strings.TrimPrefix(string(data), "\ufeff")
	for range 2 { // a comment may stand after a trailing comma
		text = extras.ReplaceAllStringFunc(text, func(extra string) string {
			return map[byte]string{'"': extra, ',': extra[1:]}[extra[0]]
		})
	}
	_ = json.Unmarshal([]byte(text), into)
}

// CompilerOptions returns those of the nearest tsconfig.json, with those that it extends.
func CompilerOptions(dir string) map[string]any {
	options := map[string]any{}
	if folder := nearest(dir, "tsconfig.json"); folder != "" {
		addCompilerOptions(options, filepath.Join(folder, "tsconfig.json"), 0)
	}
	return options
}

func addCompilerOptions(options map[string]any, path string, depth int) {
	const deepest = 8
	var config struct {
		Extends         any
		CompilerOptions map[string]any
	}
	readJSON(path, &config)
	bases, isList := config.Extends.([]any)
	if !isList {
		bases = []any{config.Extends}
	}
	for _, base := range bases {
		if name, ok := base.(string); ok && depth < deepest {
			addCompilerOptions(options, baseConfig(filepath.Dir(path), name), depth+1)
		}
	}
	for name, value := range config.CompilerOptions {
		options[name] = value
	}
}

func baseConfig(dir, name string) string {
	if folder := toolchain.FindPackage(dir, name); folder != "" && !strings.HasPrefix(name, ".") {
		return filepath.Join(folder, "tsconfig.json")
	}
	file := strings.TrimSuffix(name, ".json") + ".json"
	if strings.HasPrefix(name, ".") {
		return filepath.Join(dir, file)
	}
	file = filepath.Join("node_modules", file)
	return filepath.Join(nearest(dir, file), file)
}

package toolchain

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
)

// The last series of pytest that runs on Python 3.9.
const pytestVersion = "8.4.2"

// Each of these is one pure-Python wheel. They carry no environment markers, because another Python's pip
// would judge those by its own version.
const (
	pytestEverywhere = `pytest==8.4.2 --hash=sha256:872f880de3fc3a5bdc88a11b39c9710c3497a547cfa9320bc3c5e62fbf272e79
iniconfig==2.1.0 --hash=sha256:9deba5723312380e77435581c6bf4935c94cbfab9b1ed33ef8d238ea168eb760
packaging==25.0 --hash=sha256:29572ef2b1f17581046b3a2227d5c611fb25ec70ca1ba8554b24b0e69331a484
pluggy==1.6.0 --hash=sha256:e920276dd6813095e9377c0bc5566d94c932c33b27a3e3945d8389c374dd4746
pygments==2.19.2 --hash=sha256:86540386c03d588bb81d44bc3928634ff26449851e99741617ecb9037ee5ec0b
`
	pytestBefore311 = `exceptiongroup==1.3.0 --hash=sha256:4d111e6e0c13d0644cad6ddaa7ed0261a0b36971f6d23e7ec9b4b9097da78a10
tomli==2.0.2 --hash=sha256:2ebe24485c53d303f690b0ec092806a085f07af5a5aa1464f3931eec36caaa38
typing-extensions==4.15.0 --hash=sha256:f0fa19c6845758ab08074a0cfa8b7aecb71c999ca73d62883bc25cc018c4e548
`
	pytestOnWindows = `colorama==0.4.6 --hash=sha256:4f1d9991f5acc0ca119f9d443620b77f9d6b33703e51011c16baf57afb285fc6
`
)

// Pytest returns "" if py has pytest, and otherwise a folder of the cache that holds it. Put the folder
// last on sys.path, so that the project keeps its own versions of packaging and the like.
func (t *Tools) Pytest(ctx context.Context, py *Python) (dir string, err error) {
	if py.HasPytest {
		return "", nil
	}
	requirements := pytestEverywhere
	if py.Version[0] == 3 && py.Version[1] < 11 {
		requirements += pytestBefore311
	}
	if runtime.GOOS == "windows" {
		requirements += pytestOnWindows
	}
	return t.install(ctx, pack{
		title:        fmt.Sprintf("pytest %s for Python %d.%d", pytestVersion, py.Version[0], py.Version[1]),
		folder:       fmt.Sprintf("pytest-%s-py%d.%d-%s", pytestVersion, py.Version[0], py.Version[1], runtime.GOOS),
		proof:        filepath.Join("pytest", "__init__.py"),
		requirements: requirements,
		byHand:       "add pytest to the environment of " + py.Executable,
		finish: func(ctx context.Context, installed, scratch string) (string, error) {
			// Confined code cannot write bytecode here, and would compile pytest again on every run.
			// Pygments' hundreds of lexers are left out, as pytest loads two at most.
			const lexers = `lexers.(?!__init__|_mapping|python|diff)`
			_, err := run(ctx, scratch, nil, py.Executable, "-I", "-B", "-m", "compileall", "-q", "-x", lexers, installed)
			return installed, err
		},
	}, py)
}

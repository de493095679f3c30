// Prints every type error in the Go module of the current folder, as PATH:LINE: MESSAGE.
//
// Unlike `go build`, it goes on to the packages that import a broken one, and needs none of the module's dependencies.
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

type checker struct {
	module   string
	files    *token.FileSet
	standard types.Importer
	checked  map[string]*types.Package
}

func (c *checker) Import(path string) (*types.Package, error) {
	if found, ok := c.checked[path]; ok {
		return found, nil
	}
	if path != c.module && !strings.HasPrefix(path, c.module+"/") {
		if strings.Contains(strings.Split(path, "/")[0], ".") {
			return nil, fmt.Errorf("a dependency")
		}
		return c.standard.Import(path)
	}
	listed, err := build.ImportDir("."+strings.TrimPrefix(path, c.module), 0)
	if listed.Name == "" {
		return nil, err
	}
	c.checked[path] = c.check(path, listed.Dir, listed.GoFiles)
	return c.checked[path], nil
}

func (c *checker) check(path, folder string, names []string) *types.Package {
	var parsed []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(c.files, filepath.Join(folder, name), nil, 0)
		scanner.PrintError(os.Stdout, err)
		parsed = append(parsed, file)
	}
	config := types.Config{Importer: c, Error: func(err error) {
		// A message that starts with a tab only points at a declaration that the error before it mentions.
		if !strings.HasPrefix(err.(types.Error).Msg, "\t") {
			fmt.Println(err)
		}
	}}
	checked, _ := config.Check(path, c.files, parsed, nil)
	return checked
}

func main() {
	manifest, err := os.ReadFile("go.mod")
	if err != nil {
		panic(err)
	}
	module := regexp.MustCompile(`(?m)^module (\S+)`).FindStringSubmatch(string(manifest))[1]
	c := &checker{module, token.NewFileSet(), importer.Default(), map[string]*types.Package{}}
	filepath.WalkDir(".", func(folder string, entry fs.DirEntry, _ error) error {
		if entry.Name() == ".git" || entry.Name() == "vendor" {
			return filepath.SkipDir
		}
		if listed, _ := build.ImportDir(folder, 0); entry.IsDir() && listed.Name != "" {
			path := filepath.Join(module, folder)
			c.check(path, folder, append(listed.GoFiles, listed.TestGoFiles...))
			c.check(path+"_test", folder, listed.XTestGoFiles)
		}
		return nil
	})
}

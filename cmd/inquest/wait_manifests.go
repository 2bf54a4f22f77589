package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	k8slabels "k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/inquest/inquest/internal/app/workflow"
	"github.com/inquest/inquest/internal/base/archive"
)

const downloadTimeout = 30 * time.Second

// manifestExtensions are those of the files that kubectl reads in a folder.
var manifestExtensions = []string{".json", ".yaml", ".yml"}

// manifest has the fields that identify an object in a file, or the items of a List.
type manifest struct {
	metav1.TypeMeta
	Metadata struct {
		Namespace, Name string
		Labels          k8slabels.Set
	}
	Items []manifest
}

// addManifests adds the objects in the files of -f. As in kubectl, a selector is matched against the labels in the
// file, and not those in the cluster.
func (a *waitArgs) addManifests(request *workflow.WaitRequest) error {
	selector := request.Labels
	request.Labels = nil
	for _, source := range a.c.StringSlice("filename") {
		files, err := manifestFiles(source, a.c.Bool("recursive"))
		if err != nil {
			return err
		}
		for _, file := range files {
			if err := a.addFile(file, selector); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
	}
	if len(a.targets) == 0 {
		return errors.New("-f names no object to wait for")
	}
	return nil
}

func isURL(source string) bool {
	return strings.HasPrefix(source, "http://") || strings.HasPrefix(source, "https://")
}

// manifestFiles returns the files that one -f stands for.
func manifestFiles(source string, recursive bool) (files []string, err error) {
	if source == "-" || isURL(source) {
		return []string{source}, nil
	}
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		return []string{source}, err
	}
	err = fs.WalkDir(os.DirFS(source), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && !recursive:
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(manifestExtensions, filepath.Ext(path)):
			files = append(files, filepath.Join(source, path))
		}
		return nil
	})
	return files, err
}

func (a *waitArgs) readFile(file string) ([]byte, error) {
	if file == "-" {
		return io.ReadAll(a.c.App.Reader)
	}
	if !isURL(file) {
		return os.ReadFile(file)
	}
	response, err := (&http.Client{Timeout: downloadTimeout}).Get(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(response.Body)
}

// addFile adds the objects in a file as targets. selector, if it is not nil, must match their labels.
func (a *waitArgs) addFile(file string, selector k8slabels.Selector) error {
	content, err := a.readFile(file)
	if err != nil {
		return err
	}
	decoder := yaml.NewYAMLOrJSONDecoder(archive.Text(bytes.NewReader(content)), bytes.MinRead)
	for {
		var document *manifest
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if document == nil {
			continue // it has only comments
		}
		if err := a.addManifest(*document, selector); err != nil {
			return err
		}
	}
}

func (a *waitArgs) addManifest(m manifest, selector k8slabels.Selector) error {
	if strings.HasSuffix(m.Kind, "List") && m.Metadata.Name == "" {
		for _, item := range m.Items {
			if err := a.addManifest(item, selector); err != nil {
				return err
			}
		}
		return nil
	}
	if m.APIVersion == "" || m.Kind == "" || m.Metadata.Name == "" {
		return errors.New("an object lacks its apiVersion, kind or name")
	}
	if selector != nil && !selector.Matches(m.Metadata.Labels) {
		return nil
	}
	kind, name := m.GroupVersionKind(), m.Metadata.Name
	if m.Metadata.Namespace != "" {
		name = m.Metadata.Namespace + "/" + name
	}
	if kind.Group == "" {
		return a.addNamed([]string{kind.Kind}, []string{name})
	}
	return a.addNamed([]string{kind.Kind + "." + kind.Version + "." + kind.Group}, []string{name})
}

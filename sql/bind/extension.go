package bind

import (
	"slices"

	"github.com/tarn/tarn/sql/builtin"
	"github.com/tarn/tarn/sql/builtin/extension"
	"github.com/tarn/tarn/sql/catalog"
)

// extensionFunctions returns the overloads that an installed extension gives to a name.
func (b *binder) extensionFunctions(name catalog.Name) []*builtin.Func {
	if b.frozen != nil {
		if e, ok := b.Path.Object(b.frozen.Extensions[sourceKey(name)]).(*catalog.Extension); ok {
			return b.Library.Members(e.Name, name.Name)
		}
		return nil
	}
	for _, e := range b.Path.Extensions(b.Path.Database.OID) {
		if !slices.Contains(b.Path.Searched(name), e.Parent) {
			continue
		}
		if funcs := b.Library.Members(e.Name, name.Name); funcs != nil {
			if b.recording != nil {
				record(&b.recording.Extensions, sourceKey(name), e.OID)
			}
			return funcs
		} else if slices.Contains(extension.Named(e.Name).Unbuilt, name.Name) {
			unsupported(-1, "function %s of %s", name.Name, e.Name)
		}
	}
	return nil
}

//! The parts of an outline that need the whole file to have been read.

use rustc_hash::FxHashSet;

use super::types::Table;
use super::{Walk, references};
use crate::base::{Blob, Packed};
use crate::code::interface::Interface;
use crate::code::lookups::hash;
use crate::code::outline::name_key;
use crate::code::spec::Scope;
use crate::code::{Definition, Import, Outline, Reference, Usage};

impl Walk<'_> {
    pub(super) fn finish(self) -> Outline {
        let mut outline = self.outline;
        if let Some(read_docstring) = self.spec.docstring
            && let Some(docstring) = read_docstring(self.text)
        {
            outline.doc = Some(docstring);
        }
        let mut table = Table::new(self.types, &outline.definitions, self.spec);
        let mut references = references::complete(self.references, &mut table);
        outline.types = table.into_types();
        if self.spec.scope == Scope::File {
            remove_local_reads(&mut references, &outline);
        }
        outline.dependency_key = dependency_key(&outline, &references);
        outline.api_weight = outline.definitions.iter().map(Definition::api_weight).sum();
        outline.mentions = mentions(&outline.imports, &references);
        outline.interface = Interface::of(&outline, self.language);
        outline.references = Packed::of(&references);
        outline.definitions.shrink_to_fit();
        outline.syntax_errors.dedup();
        outline
    }
}

/// Where every outside name must be imported, a bare name that is neither defined nor imported
/// is a local variable. One with a capital is kept, since a wildcard import may bring it in.
fn remove_local_reads(references: &mut Vec<Reference>, outline: &Outline) {
    let defined = outline.definitions.iter().map(Definition::name);
    let imported = outline.imports.iter().map(Import::local_name);
    let known: FxHashSet<&str> = defined.chain(imported).collect();
    references.retain(|reference| {
        let is_local = matches!(reference.usage, Usage::Read | Usage::Key)
            && reference.receiver.is_empty()
            && !reference.name.starts_with(char::is_uppercase)
            && !known.contains(reference.name.as_str());
        !is_local
    });
}

/// See `Outline::mentions`. An import mentions its module too, by the last part of its path.
fn mentions(imports: &[Import], references: &[Reference]) -> Blob {
    let mut names: FxHashSet<&str> = FxHashSet::default();
    names.extend(references.iter().map(|reference| reference.name.as_str()));
    for import in imports {
        names.extend(import.name.as_deref());
        names.extend([
            import.local_name(),
            import.module_base_name(),
            import.module_stem(),
        ]);
    }
    let mut keys: Vec<[u8; 4]> = names.into_iter().map(name_key).collect();
    keys.sort_unstable();
    keys.dedup();
    keys.into_flattened().into()
}

/// Hashes all that the resolver reads to tell which files this one uses, apart from lines. The order and the number of references
/// do not count, but the order of definitions and imports does: the resolver holds their indexes.
fn dependency_key(outline: &Outline, references: &[Reference]) -> u64 {
    let mut hashes = FxHashSet::default();
    for reference in references {
        if reference.is_dependency() {
            hashes.insert(hash((
                &reference.name,
                &reference.receiver,
                reference.naming,
            )));
        }
    }
    for (index, definition) in outline.definitions.iter().enumerate() {
        hashes.insert(hash((
            index,
            &definition.qualified,
            &definition.bases,
            definition.kind,
            definition.is_test,
            definition.is_declaration,
            definition.visibility as u8,
        )));
    }
    for (index, import) in outline.imports.iter().enumerate() {
        hashes.insert(hash((
            index,
            &import.module,
            &import.name,
            &import.alias,
            import.is_reexport,
        )));
    }
    hashes
        .into_iter()
        .fold(hash(&outline.namespace), u64::wrapping_add)
}

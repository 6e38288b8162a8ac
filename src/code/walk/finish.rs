//! The parts of an outline that need the whole file to have been read.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Walk, variables};
use crate::base::Packed;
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
        variables::forget_reassigned_types(&mut outline.definitions, self.text);
        let mut references = self.references.into_references();
        if self.spec.scope == Scope::File {
            remove_local_reads(&mut references, &outline);
        }
        outline.dependency_key = dependency_key(&outline, &references);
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

/// Hashes all that the resolver reads, apart from lines. The order and the number of references
/// do not count, but the order of definitions and imports does: the resolver holds their indexes.
fn dependency_key(outline: &Outline, references: &[Reference]) -> u64 {
    let mut hashes = FxHashSet::default();
    for reference in references {
        if reference.is_dependency() {
            hashes.insert(hash((&reference.name, &reference.receiver)));
        }
    }
    for (index, definition) in outline.definitions.iter().enumerate() {
        hashes.insert(hash((
            index,
            &definition.qualified,
            &definition.bases,
            &definition.instance_of,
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

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

//! The program that a manual has its readers write, of which the project once had a copy.

use rustc_hash::FxHashSet;

use super::paths::readings;
use super::proof::Proof;
use super::{Judge, Removal};
use crate::base::RelPath;
use crate::code::lexical;
use crate::drift::mentions::{Kind, Mention, Snippet, indent, is_compound};
use crate::drift::{Doc, Fate};

impl Judge<'_> {
    /// A manual whose examples declare what a removed folder declared spells that program out, as a
    /// tutorial does with a generator's output. The files, variables and flags that it names are
    /// then the reader's, and did not go with the folder.
    pub(super) fn drop_samples(
        &self,
        doc: Doc,
        snippets: &[Snippet],
        dead: &mut Vec<(&Mention, Removal)>,
    ) {
        if doc.is_for_contributors() || dead.is_empty() {
            return;
        }
        let declared = snippets.iter().flat_map(|snippet| &snippet.declared);
        // Any program may have a `main` or a `run`.
        let declared: FxHashSet<&str> = declared
            .map(|name| name.as_str())
            .filter(|name| is_compound(name))
            .collect();
        if declared.is_empty() {
            return;
        }
        let mut seen = FxHashSet::default();
        let mut copies = Vec::new();
        for (_, removal) in dead.iter() {
            if seen.insert(removal.source.clone())
                && let Some(folder) = self.removed_folder(&removal.source)
                && self.declared_any(removal, &declared)
            {
                copies.push(folder);
            }
        }
        dead.retain(|(mention, removal)| {
            !copies.iter().any(|folder| removal.source.is_within(folder))
                || is_the_projects(doc, mention, removal)
        });
    }

    /// The outermost folder of `path` that is gone.
    fn removed_folder(&self, path: &RelPath) -> Option<RelPath> {
        let is_gone = |folder: &RelPath| !folder.is_root() && !self.is_there(folder);
        path.ancestors().take_while(is_gone).last()
    }

    /// Whether an outermost line of the removal's file declared one of `names`.
    fn declared_any(&self, removal: &Removal, names: &FxHashSet<&str>) -> bool {
        let text = removal
            .before
            .and_then(|commit| self.text_at(commit, &removal.source));
        let text = text.unwrap_or_default();
        let outermost = text.lines().filter(|line| indent(line) == 0);
        outermost
            .filter_map(lexical::declared_name)
            .any(|name| names.contains(name))
    }
}

/// Whether a mention can only mean the project's copy: by a link, by its whole path, or as what readers imported.
fn is_the_projects(doc: Doc, mention: &Mention, removal: &Removal) -> bool {
    match mention.name.kind {
        Kind::Link | Kind::Address(_) | Kind::Task { .. } => true,
        Kind::Path => readings(doc, &mention.name).contains(&removal.source),
        Kind::Identifier(_) | Kind::Flag => {
            removal.proof == Some(Proof::Export) || removal.fate != Fate::Removed
        }
    }
}

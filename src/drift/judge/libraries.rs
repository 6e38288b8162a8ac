//! Whether a name that the project lost means, in a doc, a library's thing.

use super::names::MAX_FILES;
use super::step::Step;
use super::{Judge, Removal};
use crate::base::RelPath;
use crate::code::lexical;
use crate::drift::Doc;
use crate::drift::vocabulary::{self, Key};
use crate::manifest::Manifest;

impl Judge<'_> {
    pub(super) fn is_a_librarys(
        &self,
        doc: Doc,
        qualifier: &str,
        name: &str,
        removal: &Removal,
    ) -> bool {
        let first = qualifier.split('.').next().unwrap_or_default();
        if first.is_empty() {
            return self.is_imported_from_project(doc, name) == Some(false);
        }
        self.is_imported_from_project(doc, first) == Some(false)
            || self.is_now_a_dependency(first, removal)
    }

    /// `None` if the doc's examples do not import the name.
    pub(super) fn is_imported_from_project(&self, doc: Doc, name: &str) -> Option<bool> {
        let mentions = self.caches.mentions_of(self.project, doc);
        let imports = mentions.imports.iter();
        imports
            .filter(|line| vocabulary::words(line).any(|word| word == name))
            .filter_map(|line| lexical::imported_module(line))
            .map(|module| self.may_be_own(module))
            .max()
    }

    /// Whether a module is relative, or starts with one of the project's files, folders or packages, past or present.
    /// `shop-extras` is not `shop`.
    fn may_be_own(&self, module: &str) -> bool {
        // An address such as `host.com/owner/name` does not say where the package's name starts.
        let is_address = module
            .split_once('/')
            .is_some_and(|(host, _)| host.contains('.'));
        let Some((_, package)) = vocabulary::tokens(module).next() else {
            return true;
        };
        is_address
            || module.starts_with(['.', '/', '~', '#'])
            || module.starts_with("@/")
            || lexical::is_own_module(package)
            || !self.files_by_part(package).is_empty()
            || self.was_lost(Key::path_part(package))
            || self.is_package_name(package)
    }

    /// Whether the project once had a copy of `package`, and now only imports it.
    fn is_now_a_dependency(&self, package: &str, removal: &Removal) -> bool {
        let mut folders = removal.source.folder_str().split('/');
        removal.position.is_some()
            && folders.any(|folder| folder == package)
            && self.files_by_part(package).is_empty()
            && self.has(Key::word(package))
    }
}

/// Whether a step has a file import a package that it also adds to a manifest.
pub fn takes_up_library(step: &Step, path: &RelPath) -> bool {
    let has = |text: &str, package: &str| {
        vocabulary::words(text).any(|word| word.eq_ignore_ascii_case(package))
    };
    let (old_text, new_text) = (step.old_text(path), step.new_text(path));
    let packages: Vec<&str> = lexical::code_lines(&new_text)
        .filter_map(|line| vocabulary::words(lexical::imported_module(line.text)?).next())
        .filter(|package| !has(&old_text, package))
        .collect();
    if packages.is_empty() {
        return false;
    }
    let mut manifests = step.written();
    manifests.retain(|file| !file.is_new && Manifest::rank(file.path.name()).is_some());
    manifests.iter().take(MAX_FILES).any(|file| {
        let (old, new) = (step.old_text(&file.path), step.new_text(&file.path));
        packages
            .iter()
            .any(|package| has(&new, package) && !has(&old, package))
    })
}

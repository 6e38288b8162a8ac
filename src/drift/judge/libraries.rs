//! Whether a name that the project lost means, in a doc, a library's thing.

use super::names::MAX_FILES;
use super::step::Step;
use super::{Judge, Removal};
use crate::base::{RelPath, words};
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
            return self.is_imported_from_library(doc, name);
        }
        self.is_imported_from_library(doc, first) || self.is_now_a_dependency(first, removal)
    }

    /// Whether the doc's examples import a name, and never from the project.
    fn is_imported_from_library(&self, doc: Doc, name: &str) -> bool {
        let mentions = self.caches.mentions_of(self.project, doc);
        let imports = mentions.imports.iter();
        let modules: Vec<&str> = imports
            .filter(|line| vocabulary::words(line).any(|word| word == name))
            .filter_map(|line| lexical::imported_module(line))
            .collect();
        !modules.is_empty() && !modules.iter().any(|module| self.may_be_own(module))
    }

    /// Whether a module is relative, or starts like one of the project's files, folders or packages, past or present.
    fn may_be_own(&self, module: &str) -> bool {
        // An address such as `host.com/owner/name` does not say where the package's name starts.
        let is_address = module
            .split_once('/')
            .is_some_and(|(host, _)| host.contains('.'));
        let Some(package) = vocabulary::words(module).next() else {
            return true;
        };
        let start = words::parts(package).into_iter().next();
        let start = start.unwrap_or_default().to_lowercase();
        let is_in_path = |part: &str| {
            !self.files_by_part(part).is_empty() || self.was_lost(Key::path_part(part))
        };
        is_address
            || module.starts_with(['.', '/', '~', '#'])
            || module.starts_with("@/")
            || lexical::is_own_module(package)
            || is_in_path(package)
            || is_in_path(&start)
            || self
                .package_names()
                .iter()
                .any(|name| name.starts_with(&start))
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

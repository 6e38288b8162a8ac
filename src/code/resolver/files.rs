//! What the languages' own rules need to find files.

use super::{File, Resolution, Resolver};
use crate::base::RelPath;

impl Resolver {
    pub(in crate::code) fn has(&self, path: &RelPath) -> bool {
        self.by_path.contains_key(path)
    }

    /// Whether a file or a folder's module of this bare name is anywhere.
    pub(in crate::code) fn has_module(&self, name: &str, extensions: &[&str]) -> bool {
        self.folder_modules.contains_key(name)
            || extensions.iter().any(|ending| {
                self.by_file_name
                    .contains_key(format!("{name}.{ending}").as_str())
            })
    }

    pub(in crate::code) fn is_module_folder(&self, folder: &RelPath) -> bool {
        let namesakes = self.folder_modules.get(folder.name()).into_iter().flatten();
        namesakes
            .into_iter()
            .any(|&id| self.files[id as usize].path.folder_str() == folder.as_str())
    }

    /// The first file that is `stem` below `folder` with one of the `endings`.
    pub(in crate::code) fn first(
        &self,
        folder: &RelPath,
        stem: &str,
        endings: &[&str],
    ) -> Option<Resolution> {
        let id = endings
            .iter()
            .find_map(|ending| self.by_path.get(&folder.join(&format!("{stem}{ending}"))?))?;
        Some(Resolution::Files(vec![*id]))
    }

    /// Of the files whose path ends with `tail` and whose start `accepts`, the nearest to `from`.
    pub(in crate::code) fn ending_with(
        &self,
        from: &File,
        tail: &str,
        accepts: impl Fn(&str) -> bool,
    ) -> Option<Resolution> {
        let candidates = self
            .by_file_name
            .get(tail.rsplit('/').next()?)?
            .iter()
            .rev()
            .filter(|&&id| {
                let start = self.files[id as usize].path.as_str().strip_suffix(tail);
                start.is_some_and(|start| {
                    (start.is_empty() || start.ends_with('/')) && accepts(start)
                })
            });
        let shared = |id: &&u32| {
            self.files[**id as usize]
                .path
                .parts()
                .zip(from.path.parts())
                .take_while(|(a, b)| a == b)
                .count()
        };
        Some(Resolution::Files(vec![*candidates.max_by_key(shared)?]))
    }

    pub(in crate::code) fn in_folder(&self, folder: &RelPath) -> Option<Resolution> {
        let prefix = if folder.is_root() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let start = self
            .files
            .partition_point(|file| file.path.as_str() < prefix.as_str());
        let below = (start as u32..)
            .zip(&self.files[start..])
            .take_while(|(_, file)| file.path.as_str().starts_with(&prefix));
        let files: Vec<u32> = below
            .filter(|(_, file)| file.path.folder_str() == folder.as_str())
            .map(|(id, _)| id)
            .collect();
        (!files.is_empty()).then_some(Resolution::Files(files))
    }

    /// The files of a namespace, or else the package that it belongs to, unless that is the language's own.
    pub(in crate::code) fn in_namespace(
        &self,
        namespace: &str,
        standard: &[&str],
        package_parts: usize,
    ) -> Resolution {
        let holder = namespace.rsplit_once('.').filter(|(_, last)| {
            last.starts_with(char::is_uppercase) && self.by_name.contains_key(*last)
        });
        match self
            .by_namespace
            .get(namespace)
            .or_else(|| self.by_namespace.get(holder?.0))
        {
            Some(files) => Resolution::Files(files.clone()),
            None if namespace.is_empty()
                || standard
                    .iter()
                    .any(|it| namespace.split('.').next() == Some(it)) =>
            {
                Resolution::Unknown
            }
            None => Resolution::External(
                namespace
                    .split('.')
                    .take(package_parts)
                    .collect::<Vec<_>>()
                    .join("."),
            ),
        }
    }
}

//! Files, folders and modules that are gone.

use memchr::memmem::Finder;

use super::successor::new_path;
use super::{Judge, MAX_HOPS, Removal, Site, qualified};
use crate::base::RelPath;
use crate::base::text::count_whole;
use crate::drift::docs::is_markup;
use crate::drift::finding::last_part;
use crate::drift::mentions::{Kind, Name};
use crate::drift::vocabulary::{Key, Standing};
use crate::drift::{Doc, Fate};
use crate::manifest::Manifest;

impl Judge<'_> {
    pub(super) fn dead_path(&self, doc: Doc, name: &Name) -> Option<Removal> {
        let last = last_part(&name.text);
        let key = Key::path_part(last);
        if !self.was_lost(key) {
            return None;
        }
        let readings = readings(doc, name);
        let is_link = name.kind != Kind::Path;
        if readings
            .iter()
            .any(|path| self.is_there(path) || (is_link && self.has_page(path)))
        {
            return None;
        }
        let tail = name.text.trim_start_matches("./").trim_end_matches('/');
        let is_bare = !is_link
            && !name.text.trim_end_matches('/').contains('/')
            && !name.text.starts_with("./");
        if is_bare && !self.files_by_part(last).is_empty() {
            return None;
        }
        // A site resolves such a link from the page's address, which need not be its file's.
        let is_page = !last.contains('.') || last.ends_with(".html");
        let is_for_site = name.kind == Kind::Link && is_page && !doc.is_readme();
        // One from the site's root, or to HTML, may lead to a page that its build makes.
        let may_be_built = name.text.starts_with('/') || last.ends_with(".html");
        if is_for_site && (may_be_built || self.has_ending(tail.trim_start_matches(['.', '/']))) {
            return None;
        }
        let exact = self.sites(key).find_map(|site| {
            let is_meant = |path: &RelPath| {
                readings.contains(path)
                    || (is_link && readings.iter().any(|page| is_stem_of(page, path)))
            };
            Some((site, self_and_folders(site.path).find(is_meant)?))
        });
        let is_exact = exact.is_some();
        let (site, old) = match exact {
            Some(found) => found,
            None if is_link => self.lost_page(name)?,
            None if self.has_ending(tail) => return None,
            None => self.lost_ending(tail, |path| is_own(path) || doc.is_for_contributors())?,
        };
        if !is_link && old.as_str() != tail && self.may_be_import(tail) {
            return None;
        }
        // A word such as `left-pad` may be a folder, but is seldom a file without its extension.
        // And a folder's name may go on as that of a package.
        if is_bare
            && (old.name() != last
                || (!last.contains('.')
                    && !name.text.ends_with('/')
                    && self.is_in_a_manifest(last)))
        {
            return None;
        }
        let is_for_readers = !doc.is_for_contributors() && old.folder() != doc.path().folder();
        if (is_bare && is_for_readers && !is_own(&old)) || !self.is_ours(&name.kind) {
            return None;
        }
        let mut removal = self.path_removal(site, &old)?;
        if let Fate::Renamed(new) = &removal.fate {
            removal.fate = Fate::Renamed(rewritten(doc, name, &old, &RelPath::parse(new).ok()?));
        }
        let may_be_readers = !is_exact || name.text.starts_with("./") || (is_bare && !is_own(&old));
        let may_be_any = is_bare && !is_exact && !is_own(&old);
        removal.is_doubtful = may_be_any || (!doc.is_for_contributors() && may_be_readers);
        Some(removal)
    }

    /// A doc that was moved keeps the links that were right where it stood.
    fn lost_page(&self, link: &Name) -> Option<(Site<'_>, RelPath)> {
        let tail = link.text.trim_start_matches(['.', '/']);
        if link.kind != Kind::Link || self.has_ending(tail) {
            return None;
        }
        self.lost_ending(tail, |path| {
            is_markup(path) && path.name() == last_part(tail)
        })
    }

    /// `package.module`, where a file or folder of code stood for it.
    pub(super) fn dead_module(&self, qualifier: &str, name: &str) -> Option<Removal> {
        if qualifier.is_empty() || !self.was_lost(Key::path_part(name)) {
            return None;
        }
        let tail = qualified(qualifier, name).replace('.', "/");
        if self.has_ending(&tail) {
            return None;
        }
        let (site, old) = self.lost_ending(&tail, is_own)?;
        if self.is_member(qualifier, name) == Some(true) || self.is_value(name) {
            return None;
        }
        // `console.log` is no module, though there was a `console/log.js`.
        let is_top = old.parts().count() <= tail.split('/').count() + 1;
        if !is_top {
            return None;
        }
        let mut removal = self.path_removal(site, &old)?;
        if let Fate::Renamed(new) = &removal.fate {
            let new = RelPath::parse(new).ok()?;
            let top = without_extension(&old).strip_suffix(&tail)?;
            removal.fate = match without_extension(&new).strip_prefix(top) {
                Some(module) => Fate::Renamed(module.replace('/', ".")),
                None => Fate::Moved(new.to_string()),
            };
        }
        Some(removal)
    }

    pub(super) fn is_there(&self, path: &RelPath) -> bool {
        self.project.exists(path) || self.project.texts.is_present(path)
    }

    /// A site's links leave out the extension of a page.
    pub(super) fn has_page(&self, path: &RelPath) -> bool {
        let files = self.files_by_part(path.name());
        files.iter().any(|file| is_stem_of(path, file))
    }

    /// Whether the path of some file or folder ends with `tail`.
    pub(super) fn has_ending(&self, tail: &str) -> bool {
        let by_part = tail.split('/').map(|part| self.files_by_part(part));
        let files = by_part.min_by_key(|files| files.len()).unwrap_or_default();
        let finder = Finder::new(tail);
        files
            .iter()
            .filter(|file| finder.find(file.as_str().as_bytes()).is_some())
            .any(|file| self_and_folders(file).any(|path| ends_with(&path, tail)))
    }

    /// `package/part` may be what is imported, wherever the package keeps that part.
    fn may_be_import(&self, tail: &str) -> bool {
        let last = last_part(tail);
        let has_parts = |file: &RelPath| {
            let mut parts = without_extension(file).split('/');
            tail.split('/')
                .all(|wanted| parts.any(|part| part == wanted))
        };
        !last.contains('.') && self.files_by_part(last).iter().any(has_parts)
    }

    /// The latest file or folder to go whose path ended with `tail`.
    fn lost_ending(
        &self,
        tail: &str,
        counts: impl Fn(&RelPath) -> bool,
    ) -> Option<(Site<'_>, RelPath)> {
        let sites = self.sites(Key::path_part(last_part(tail)));
        let finder = Finder::new(tail);
        let may_match = |site: &Site| finder.find(site.path.as_str().as_bytes()).is_some();
        sites
            .filter(|site| may_match(site) && counts(site.path))
            .find_map(|site| {
                Some((
                    site,
                    self_and_folders(site.path).find(|path| ends_with(path, tail))?,
                ))
            })
    }

    /// An address may be that of another repository, with the same layout.
    fn is_ours(&self, kind: &Kind) -> bool {
        let Kind::Address(repository) = kind else {
            return true;
        };
        self.is_package_name(last_part(repository))
            || self.manifests().any(|(path, text)| {
                path.folder_str().is_empty() && text.contains(repository.as_str())
            })
    }

    fn is_in_a_manifest(&self, name: &str) -> bool {
        self.manifests()
            .any(|(_, text)| count_whole(&text, name) > 0)
    }

    /// A new name is a path from the root, and exists.
    fn path_removal(&self, site: Site, old: &RelPath) -> Option<Removal> {
        let past = &self.caches.past;
        if self.is_there(old)
            || past.is_ignored(old)
            || self.project.history.is_not_checked_out(old)
        {
            return None;
        }
        let mut removal = self.path_end(site, old)?;
        let mut fate = removal.fate.clone();
        for _ in 0..MAX_HOPS {
            let Fate::Renamed(new) = &fate else { break };
            let new = RelPath::parse(new).ok()?;
            if self.is_there(&new) {
                removal.fate = fate;
                return Some(removal);
            }
            let mut sites = self.sites(Key::path_part(new.name()));
            let site = sites.find(|site| site.path.is_within(&new));
            let next = site.and_then(|site| self.path_end(site, &new));
            fate = next.map_or(Fate::Removed, |next| next.fate);
        }
        removal.fate = Fate::Removed;
        Some(removal)
    }

    fn path_end(&self, site: Site, old: &RelPath) -> Option<Removal> {
        let site = Site { path: old, ..site };
        self.recall(site, &"path", || {
            let step = self.step(site, |_| true);
            let fate =
                new_path(&step, old).map_or(Fate::Removed, |new| Fate::Renamed(new.to_string()));
            Some(step.removal(old, fate))
        })
    }
}

/// The paths that a mention may stand for.
pub(super) fn readings(doc: Doc, name: &Name) -> Vec<RelPath> {
    let folder = doc.path().folder();
    let bases = match name.kind {
        Kind::Address(_) => vec![RelPath::root()],
        Kind::Link if !name.text.starts_with('/') => vec![folder],
        _ if name.text.starts_with("../") => vec![folder],
        // A manual's readers do not stand in its folder.
        Kind::Path
            if name.text.starts_with("./") && !doc.is_readme() && !doc.is_for_contributors() =>
        {
            vec![RelPath::root()]
        }
        _ => self_and_folders(&folder).chain([RelPath::root()]).collect(),
    };
    bases
        .iter()
        .filter_map(|base| base.join(&name.text))
        .collect()
}

/// `new`, written in the manner in which the doc writes `old`.
fn rewritten(doc: Doc, name: &Name, old: &RelPath, new: &RelPath) -> String {
    let written = name.text.as_str();
    let tail = written.trim_start_matches("./").trim_matches('/');
    let (old_text, new_text) = if last_part(tail) == old.name() {
        (old.as_str(), new.as_str())
    } else {
        (without_extension(old), without_extension(new))
    };
    let mut below_base = old_text
        .strip_suffix(tail)
        .and_then(|base| new_text.strip_prefix(base));
    if name.kind == Kind::Link && !written.starts_with('/') && !old.is_within(&doc.path().folder())
    {
        below_base = None;
    }
    let is_relative = name.kind == Kind::Link || written.starts_with("..");
    match below_base {
        Some(new_tail) => written.replacen(tail, new_tail, 1),
        None if is_relative => {
            let relative = new.seen_from(&doc.path().folder());
            let extension = &new.as_str()[new_text.len()..];
            relative
                .strip_suffix(extension)
                .unwrap_or(&relative)
                .to_owned()
        }
        None => new.to_string(),
    }
}

/// Whether it is the project's own code, whose name is not likely that of a reader's file.
fn is_own(path: &RelPath) -> bool {
    Standing::of(path) == Standing::Defines
        && !path.folder_str().is_empty()
        && Manifest::rank(path.name()).is_none()
}

fn self_and_folders(path: &RelPath) -> impl Iterator<Item = RelPath> + use<> {
    let all = std::iter::successors(Some(path.clone()), |path| Some(path.folder()));
    all.take_while(|path| !path.is_root())
}

/// In whole parts, with or without its extension.
fn ends_with(path: &RelPath, tail: &str) -> bool {
    [path.as_str(), without_extension(path)].iter().any(|path| {
        path.strip_suffix(tail)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    })
}

fn is_stem_of(stem: &RelPath, file: &RelPath) -> bool {
    file.as_str().starts_with(stem.as_str()) && without_extension(file) == stem.as_str()
}

fn without_extension(path: &RelPath) -> &str {
    let text = path.as_str();
    &text[..text.len() - (path.name().len() - path.stem().len())]
}

//! Paths that cannot name anything outside the root.

use std::borrow::Borrow;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::{Deserialize, Deserializer, Serialize, de};

/// A path relative to the root, with `/` between its parts and no `.` or `..`. The root itself is the empty path.
///
/// The guarantee is lexical: whoever opens the path must still refuse symbolic links that leave the root.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct RelPath(Arc<str>);

impl RelPath {
    pub fn root() -> Self {
        Self::default()
    }

    /// Reads a path that someone typed, with either kind of separator.
    pub fn parse(typed: &str) -> Result<Self> {
        let unified = typed.trim().replace('\\', "/");
        let has_drive =
            matches!(unified.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
        if unified.starts_with('/') || has_drive {
            bail!("`{typed}` is an absolute path: give it relative to the project's root");
        }
        match Self::root().join(&unified) {
            Some(path) => Ok(path),
            None => bail!("`{typed}` leads outside the project's root: give a path inside it"),
        }
    }

    /// Converts a relative path of the operating system. `None` if it is not UTF-8 or not plainly relative.
    pub fn from_relative(path: &Path) -> Option<Self> {
        let parts = path.components().map(|part| match part {
            Component::Normal(name) => name.to_str(),
            _ => None,
        });
        Some(Self(parts.collect::<Option<Vec<_>>>()?.join("/").into()))
    }

    /// Converts a full path of the operating system. `None` if it is not below `root`.
    pub fn from_full(path: &Path, root: &Path) -> Option<Self> {
        let relative = without_long_prefix(path).strip_prefix(without_long_prefix(root));
        Self::from_relative(relative.ok()?)
    }

    /// Follows `relative` from this folder. `None` if it climbs out of the root.
    pub fn join(&self, relative: &str) -> Option<Self> {
        if has_forbidden_character(relative) {
            return None;
        }
        let mut path = String::with_capacity(self.0.len() + relative.len() + 1);
        path.push_str(&self.0);
        for part in relative.split('/') {
            match part {
                "" | "." => {}
                ".." if path.is_empty() => return None,
                ".." => path.truncate(path.rfind('/').unwrap_or(0)),
                _ => {
                    if !path.is_empty() {
                        path.push('/');
                    }
                    path.push_str(part);
                }
            }
        }
        Some(Self(path.into()))
    }

    /// Like `join`, for a name that is known to stay inside this folder. A name that does not
    /// gives the folder itself.
    pub fn child(&self, name: &str) -> Self {
        match self.join(name) {
            Some(path) if path.is_within(self) => path,
            _ => self.clone(),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.0.split('/').filter(|part| !part.is_empty())
    }

    /// The folder that holds this path; the root is its own folder.
    pub fn folder(&self) -> Self {
        Self(self.folder_str().into())
    }

    pub fn folder_str(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The folders above this path, nearest first, ending with the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.parent(), Self::parent)
    }

    fn parent(&self) -> Option<Self> {
        if self.is_root() {
            return None;
        }
        Some(self.folder())
    }

    pub fn name(&self) -> &str {
        match self.0.bytes().rposition(|byte| byte == b'/') {
            Some(slash) => &self.0[slash + 1..],
            None => &self.0,
        }
    }

    /// The name without its last extension.
    pub fn stem(&self) -> &str {
        self.split_name().0
    }

    /// The last extension, without its dot; empty if there is none.
    pub fn extension(&self) -> &str {
        self.split_name().1
    }

    fn split_name(&self) -> (&str, &str) {
        let name = self.name();
        match name.rsplit_once('.') {
            Some((stem, extension)) if !stem.is_empty() => (stem, extension),
            _ => (name, ""),
        }
    }

    /// Whether this is `folder` or lies below it.
    pub fn is_within(&self, folder: &Self) -> bool {
        self.below(folder).is_some()
    }

    /// This path without the prefix `folder`: `a/b/c` below `a` is `b/c`.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        if folder.is_root() {
            return Some(&self.0);
        }
        let rest = self.0.strip_prefix(&*folder.0)?;
        if rest.is_empty() {
            Some(rest)
        } else {
            rest.strip_prefix('/')
        }
    }

    /// This path relative to `folder`, with `..` where needed.
    pub fn seen_from(&self, folder: &Self) -> String {
        let shared = self
            .parts()
            .zip(folder.parts())
            .take_while(|(ours, theirs)| ours == theirs)
            .count();
        let mut steps = vec![".."; folder.parts().count() - shared];
        steps.extend(self.parts().skip(shared));
        if steps.is_empty() {
            ".".to_owned()
        } else {
            steps.join("/")
        }
    }

    /// The path on disk, given the root's.
    pub fn under(&self, root: &Path) -> PathBuf {
        let mut path = root.to_owned();
        path.extend(self.parts());
        path
    }
}

/// On Windows a canonical path of over 260 characters starts with `\\?\`, and that of its root may not.
fn without_long_prefix(path: &Path) -> &Path {
    let rest = path.to_str().and_then(|text| text.strip_prefix(r"\\?\"));
    rest.map_or(path, Path::new)
}

fn has_forbidden_character(path: &str) -> bool {
    path.contains('\0') || (cfg!(windows) && path.contains([':', '\\']))
}

impl<'de> Deserialize<'de> for RelPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(StoredPath)
    }
}

/// It makes no `String` on the way, since a start loads the path of every file.
struct StoredPath;

impl de::Visitor<'_> for StoredPath {
    type Value = RelPath;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, stored: &str) -> Result<RelPath, E> {
        let is_name = |part: &[u8]| !matches!(part, b"" | b"." | b"..");
        let is_plain =
            stored.is_empty() || stored.as_bytes().split(|&byte| byte == b'/').all(is_name);
        if !is_plain || has_forbidden_character(stored) {
            return Err(E::custom(format!(
                "`{stored}` is not a plain path inside the root"
            )));
        }
        Ok(RelPath(stored.into()))
    }
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_root() { "." } else { &self.0 })
    }
}

impl fmt::Debug for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl schemars::JsonSchema for RelPath {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "RelPath".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        String::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_path_is_normalised_or_refused() {
        assert_eq!(
            RelPath::parse("./src\\a/../b.rs").unwrap().as_str(),
            "src/b.rs"
        );
        for outside in ["../x", "a/../../x", "/etc/passwd", "C:\\x"] {
            assert!(RelPath::parse(outside).is_err(), "{outside}");
        }
    }

    #[test]
    fn a_long_path_of_windows_is_below_a_short_root() {
        let below = |path: &str| RelPath::from_full(Path::new(path), Path::new("C:/shop"));
        let long = [r"\\?\C:", "shop", "a.rs"].join(std::path::MAIN_SEPARATOR_STR);
        assert_eq!(below(&long).unwrap().as_str(), "a.rs");
        assert_eq!(below("C:/shops/a.rs"), None);
    }

    #[test]
    fn paths_relate_by_whole_parts() {
        let path = |text| RelPath::parse(text).unwrap();
        assert!(!path("src2/a").is_within(&path("src")));
        assert_eq!(
            path("src/a.rs").seen_from(&path("wiki/concepts")),
            "../../src/a.rs"
        );
        assert_eq!(
            path("a/b/c").ancestors().collect::<Vec<_>>(),
            [path("a/b"), path("a"), path("")]
        );
        assert_eq!(
            (path(".env").stem(), path("a.d.ts").extension()),
            (".env", "ts")
        );
    }
}

//! Keeps the server's own folders out of what a caller is told of a fault.

use std::path::Path;

use crate::source::Mount;

/// Each folder with what a caller knows it as, the longest first, since one may hold another.
pub struct Folders(Vec<(String, String)>);

impl Folders {
    pub fn new(root: &Path, mounts: &[Mount]) -> Self {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut folders = vec![(text(root), ".".to_owned())];
        for Mount { name, folder } in mounts {
            let spellings = dunce::canonicalize(folder)
                .into_iter()
                .chain([folder.clone()]);
            folders.extend(spellings.map(|folder| (text(&folder), format!("@{name}"))));
        }
        folders.extend(dirs::home_dir().map(|home| (text(&home), "~".to_owned())));
        folders.retain(|(folder, _)| folder.len() > 1);
        folders.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        Self(folders)
    }

    /// For errors and notices. A source's own text is left as it is, even if it names such a folder.
    pub fn hide(&self, message: &str) -> String {
        let is_in_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
        let mut message = message.to_owned();
        for (folder, known_as) in &self.0 {
            let starts = Vec::from_iter(message.match_indices(folder.as_str()).map(|(at, _)| at));
            for start in starts.into_iter().rev() {
                let end = start + folder.len();
                // The root `/app` is not in `src/app`, nor in `/apps`.
                if !message[..start].ends_with(is_in_name)
                    && !message[end..].starts_with(char::is_alphanumeric)
                {
                    message.replace_range(start..end, known_as);
                }
            }
        }
        message
    }
}

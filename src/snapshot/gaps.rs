//! What lies below the root and is not read, in groups that share a reason and a remedy.

use std::collections::BTreeMap;
use std::fmt;

use super::Version;
use crate::base::RelPath;
use crate::base::text::list;
use crate::model::{LeftOut, Role};
use crate::source::{self, Cause, Omission};

/// With less code than this, the project's code is probably in the clones that it ignores.
const FEW_CODE_FILES: usize = 10;

pub struct Gap {
    pub kind: Kind,
    /// Folders first, each with a slash. Empty where the names are themselves private.
    names: Vec<String>,
    /// For ignored clones, what the setting would have to name.
    setting: Vec<String>,
}

/// The likeliest to hide an answer first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Clones,
    OwnRules(&'static str),
    GitIgnored,
    Links,
    TooLarge,
    Installed,
    Worktrees,
    Bulk,
    Secrets,
    Tools,
    Unreadable,
}

impl Kind {
    fn of_omission(cause: Cause) -> Self {
        match cause {
            Cause::Git => Self::GitIgnored,
            Cause::OwnRules(file) => Self::OwnRules(file),
            Cause::Worktree => Self::Worktrees,
            Cause::Tool => Self::Tools,
        }
    }

    fn of_left_out(why: &LeftOut) -> Option<Self> {
        Some(match (why, why.reason()) {
            (LeftOut::Unread, _) | (_, LeftOut::CONFLICTED_COPY) => return None,
            (_, LeftOut::INSTALLED) => Self::Installed,
            (_, LeftOut::LINK) => Self::Links,
            (_, LeftOut::SECRET) => Self::Secrets,
            (LeftOut::Bulk(_), reason) if reason.starts_with(LeftOut::TOO_LARGE) => Self::TooLarge,
            (LeftOut::Bulk(_), _) => Self::Bulk,
            _ => Self::Unreadable,
        })
    }

    /// Whether the answer to a question could well stand there.
    pub fn may_hide_answer(self) -> bool {
        self <= Self::Worktrees
    }
}

impl Gap {
    /// What it is, why it is not read, and the remedy, with at most `limit` names.
    pub fn describe(&self, limit: usize) -> String {
        let why = Why(self);
        if self.names.is_empty() {
            return format!("some files ({why})");
        }
        format!("{} ({why})", list(&self.names, limit))
    }
}

struct Why<'a>(&'a Gap);

impl fmt::Display for Why<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self.0.kind {
            Kind::Clones => {
                let folders = toml::Value::from(self.0.setting.clone());
                return write!(
                    out,
                    "clones that git ignores: to include them, put clones = {folders} in wikic.toml, or name one with --root"
                );
            }
            Kind::OwnRules(file) => return write!(out, "listed in {file}: edit that to include them"),
            Kind::GitIgnored => "ignored by git: `git add -f` includes a file",
            Kind::Links => "symbolic links: read their targets instead",
            Kind::TooLarge => "too large: raise max_file_bytes in wikic.toml",
            Kind::Installed => "installed packages: only what git tracks there is read",
            Kind::Worktrees => "other git worktrees: name one with --root",
            Kind::Bulk => "lock files, minified or huge: only a search for a quoted string reads them",
            Kind::Secrets => "may hold secrets: never read",
            Kind::Tools => "tools' own folders: only what git tracks there is read",
            Kind::Unreadable => "binary or unreadable: `wikic ingest --dry-run --json` gives each reason",
        })
    }
}

impl Version {
    /// What is not read in `scope`.
    pub fn gaps(&self, scope: &RelPath) -> Vec<Gap> {
        let clones = self.ignored_clones(scope);
        let mut names: BTreeMap<Kind, Vec<String>> = BTreeMap::new();
        for omission in self.omissions.iter() {
            let path = &omission.path;
            let holds_clone = clones.iter().any(|clone| clone.is_within(path));
            if !path.is_within(scope) || holds_clone {
                continue;
            }
            let kind = Kind::of_omission(omission.cause);
            // The names of ignored files stay unsaid, as do those that someone hid from wikic.
            if omission.is_folder && !matches!(kind, Kind::OwnRules(_)) {
                names.entry(kind).or_default().push(format!("{path}/"));
            } else {
                names.entry(kind).or_default();
            }
        }
        for (path, why) in &self.project.left_out {
            if let Some(kind) = Kind::of_left_out(why)
                && path.is_within(scope)
            {
                names.entry(kind).or_default().push(path.to_string());
            }
        }
        let others = names.into_iter().map(|(kind, names)| Gap {
            kind,
            names,
            setting: Vec::new(),
        });
        self.gap_of_clones(&clones)
            .into_iter()
            .chain(others)
            .collect()
    }

    /// Why `path` is not even listed. `None` if it is, or if nothing is there.
    pub fn gap_around(&self, path: &RelPath) -> Option<Gap> {
        let omission = self.omission_around(path)?;
        if !self.project.texts.is_present(path) {
            return None;
        }
        let mut clones = source::ignored_clones(&self.root, std::slice::from_ref(omission));
        clones.retain(|clone| path.is_within(clone) || clone.is_within(path));
        self.gap_of_clones(&clones).or_else(|| {
            Some(Gap {
                kind: Kind::of_omission(omission.cause),
                names: vec![path.to_string()],
                setting: Vec::new(),
            })
        })
    }

    /// The ignored clones of a project that has hardly any code without them.
    pub fn gap_of_missing_code(&self) -> Option<Gap> {
        let sources = self.project.sources.values();
        let mut code = sources.filter(|source| source.role == Role::Code);
        if code.nth(FEW_CODE_FILES).is_some() || self.unread > 0 {
            return None;
        }
        self.gap_of_clones(&self.ignored_clones(&RelPath::root()))
    }

    fn omission_around(&self, path: &RelPath) -> Option<&Omission> {
        let mut omissions = self.omissions.iter();
        omissions.find(|omission| path.is_within(&omission.path))
    }

    fn ignored_clones(&self, scope: &RelPath) -> Vec<RelPath> {
        let mut clones = source::ignored_clones(&self.root, &self.omissions);
        clones.retain(|clone| clone.is_within(scope));
        clones
    }

    fn gap_of_clones(&self, clones: &[RelPath]) -> Option<Gap> {
        clones.first()?;
        let ignored_folders = clones
            .iter()
            .filter_map(|clone| self.omission_around(clone));
        let mut setting = self.project.layout.settings.clones.clone();
        setting.extend(ignored_folders.map(|omission| omission.path.to_string()));
        setting.dedup();
        Some(Gap {
            kind: Kind::Clones,
            names: clones.iter().map(|clone| format!("{clone}/")).collect(),
            setting,
        })
    }
}

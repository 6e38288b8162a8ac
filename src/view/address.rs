//! What a link can lead to, as a URL of the server and as a file of an exported site.

use std::collections::HashMap;

use anyhow::{Result, bail};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::base::{Digest, Lines, RelPath};
use crate::model::Layout;
use crate::page::markup::{folded, portable_name};

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub type Parameters = HashMap<String, String>;

/// A list that is cut into pages starts at the item `from`.
#[derive(Clone)]
pub enum Address {
    Home,
    /// A page or a source.
    File(RelPath),
    Lines(RelPath, Lines),
    /// Whatever `read_page` takes.
    Named(String),
    /// `name` is `path#Symbol`.
    Definition {
        name: String,
        path: RelPath,
        lines: Lines,
    },
    Folder {
        path: RelPath,
        from: usize,
    },
    Tag {
        name: String,
        from: usize,
    },
    /// What a footnote cites, wherever that stands now.
    Evidence {
        page: RelPath,
        label: String,
    },
    /// The bytes of a picture or a recording.
    Attachment(RelPath),
    Map(RelPath),
    Health,
    Findings {
        rule: String,
        from: usize,
    },
    Changes {
        since: String,
    },
    Search(String),
    Agent {
        tool: String,
        argument: String,
    },
}

impl Address {
    pub fn folder(path: &RelPath) -> Self {
        let path = path.clone();
        Self::Folder { path, from: 0 }
    }

    pub fn line(path: &RelPath, line: u32) -> Self {
        Self::Lines(path.clone(), Lines::one(line))
    }

    pub fn parse(route: &str, parameters: &Parameters) -> Result<Self> {
        let text = |name: &str| parameters.get(name).cloned().unwrap_or_default();
        let path = |name: &str| RelPath::parse(&text(name));
        let from = text("from").parse().unwrap_or(0);
        Ok(match route {
            "/" => Self::Home,
            "/page" => Self::Named(text("name")),
            "/folder" => Self::Folder {
                path: path("path")?,
                from,
            },
            "/tag" => Self::Tag {
                name: text("name"),
                from,
            },
            "/evidence" => Self::Evidence {
                page: path("page")?,
                label: text("note"),
            },
            "/file" => Self::Attachment(path("path")?),
            "/map" => Self::Map(path("path")?),
            "/health" if text("rule").is_empty() => Self::Health,
            "/health" => Self::Findings {
                rule: text("rule"),
                from,
            },
            "/changes" => Self::Changes {
                since: text("since"),
            },
            "/search" => Self::Search(text("q")),
            "/agent" => Self::Agent {
                tool: text("tool"),
                argument: text("argument"),
            },
            _ => bail!("There is no such address."),
        })
    }

    /// The same place in a mounted project. Only its files, folders and definitions can be opened.
    pub fn in_mount(&self, mount: &str) -> Option<Self> {
        let inside = |path: &RelPath| RelPath::parse(&format!("@{mount}/{path}")).ok();
        Some(match self {
            Self::Home => Self::Home,
            Self::File(path) | Self::Folder { path, from: 0 } => Self::File(inside(path)?),
            Self::Lines(path, lines) => Self::Lines(inside(path)?, *lines),
            Self::Definition { name, .. } => Self::Named(format!("@{mount}/{name}")),
            _ => return None,
        })
    }

    pub fn url(&self) -> String {
        let start = |from: &usize| match from {
            0 => String::new(),
            _ => from.to_string(),
        };
        match self {
            Self::Home => "/".to_owned(),
            Self::File(path) => url("/page", &[("name", path.as_str())]),
            Self::Lines(path, lines) => {
                url("/page", &[("name", &format!("{path}:{lines}"))]) + "#cited"
            }
            Self::Named(name) | Self::Definition { name, .. } => url("/page", &[("name", name)]),
            Self::Folder { path, from } => url(
                "/folder",
                &[("path", path.as_str()), ("from", &start(from))],
            ),
            Self::Tag { name, from } => url("/tag", &[("name", name), ("from", &start(from))]),
            Self::Evidence { page, label } => {
                url("/evidence", &[("page", page.as_str()), ("note", label)]) + "#cited"
            }
            Self::Attachment(path) => url("/file", &[("path", path.as_str())]),
            Self::Map(path) => url("/map", &[("path", path.as_str())]),
            Self::Health => "/health".to_owned(),
            Self::Findings { rule, from } => {
                url("/health", &[("rule", rule), ("from", &start(from))])
            }
            Self::Changes { since } => url("/changes", &[("since", since)]),
            Self::Search(question) => url("/search", &[("q", question)]),
            Self::Agent { tool, argument } => {
                url("/agent", &[("tool", tool), ("argument", argument)])
            }
        }
    }

    /// Its file in an exported site. `None` for what only a server can answer.
    pub fn site_file(&self, layout: &Layout) -> Option<String> {
        let part = |from: &usize| match from {
            0 => ".html".to_owned(),
            _ => format!("~{from}.html"),
        };
        Some(match self {
            Self::Home => "index.html".to_owned(),
            Self::File(path) | Self::Lines(path, _) | Self::Definition { path, .. } => {
                if layout.is_page(path) {
                    let file = site_path("page", path);
                    format!("{}.html", file.strip_suffix(".md").unwrap_or(&file))
                } else {
                    site_path("source", path) + ".html"
                }
            }
            Self::Folder { path, from } => site_path("folder", path) + &part(from),
            Self::Tag { name, from } => format!("tag/{}{}", unique_name(&folded(name)), part(from)),
            Self::Evidence { page, label } => {
                format!(
                    "{}/{}.html",
                    site_path("evidence", page),
                    unique_name(label)
                )
            }
            Self::Attachment(path) => site_path("file", path),
            Self::Map(path) => site_path("map", path) + ".html",
            Self::Health => "health.html".to_owned(),
            Self::Findings { rule, from } => format!("health/{rule}{}", part(from)),
            Self::Search(_) => "search.html".to_owned(),
            Self::Named(_) | Self::Changes { .. } | Self::Agent { .. } => return None,
        })
    }
}

/// Parameters that are empty are left out.
fn url(route: &str, parameters: &[(&str, &str)]) -> String {
    let mut url = route.to_owned();
    let mut separator = '?';
    for (name, value) in parameters.iter().filter(|(_, value)| !value.is_empty()) {
        url += &format!("{separator}{name}={}", encoded(value));
        separator = '&';
    }
    url
}

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, ENCODED).to_string()
}

/// Hosts leave out what starts with a dot.
pub fn site_path(folder: &str, path: &RelPath) -> String {
    if path.is_root() {
        return folder.to_owned();
    }
    format!("{folder}/{path}").replace("/.", "/_.")
}

fn unique_name(name: &str) -> String {
    format!("{}-{}", portable_name(name), Digest::of(name).short(6))
}

/// Splits `path:12` or `path:12-30`.
pub fn split_lines(place: &str) -> (&str, Option<Lines>) {
    let split = || {
        let (path, lines) = place.rsplit_once(':')?;
        let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
        Some((
            path,
            Some(Lines::new(first.parse().ok()?, last.parse().ok()?)),
        ))
    };
    split().unwrap_or((place, None))
}

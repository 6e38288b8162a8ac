//! Which texts are checked, and who reads them.

use std::sync::LazyLock;

use regex::Regex;

use super::editions::Editions;
use super::vocabulary::is_foreign;
use crate::base::text::pattern;
use crate::base::{Digest, RelPath};
use crate::model::{Content, LeftOut, PageFile, Project, Role, Source};

const RULE_FILES: [&str; 4] = [".cursorrules", ".windsurfrules", ".clinerules", ".rules"];
const MARKUP_EXTENSIONS: [&str; 6] = ["md", "mdx", "mdc", "markdown", "rst", "adoc"];
const OTHER_EXTENSIONS: [&str; 5] = ["", "txt", "asciidoc", "rdoc", "org"];
const CREDITS_STEMS: [&str; 4] = ["AUTHORS", "CONTRIBUTORS", "CREDITS", "THANKS"];

/// A file or folder that records what was so at some time.
static RECORD_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let anywhere = "change-?_?log|release[-_ ]?notes|what-?_?s-?_?new|upgrading|breaking|versioned_docs|docs?[-_]v[0-9]|version-?_?history|historical|deprecation";
    let whole = r"changes|history|news|announce(?:ments)?|releases|attic|todo|blog|_?posts|adrs?|rfcs?|decisions|proposals|archived?|\.changeset|migrating|migration|upgrade";
    let guide = r"migrat(?:ing|ion|e)[-_](?:guide|to|from|notes|v?\d)|upgrade[-_](?:guide|to|from|notes|v?\d)|v?\d[\d.x]*[-_](?:migration|upgrade)";
    let dated =
        r"release[-_]v?\d|\d{4}-\d\d-\d\d|v?\d+\.[\dx]+|v\d+[./]|(?:[a-z]ep|rfc|adr)-\d+|0\d{3}-";
    pattern(&format!(
        r"(?i-u){anywhere}|(?:^|/)(?:(?:{whole})(?:[./]|[-_]v?\d|$)|{guide}|{dated})"
    ))
});
static CONTRIBUTOR_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)contribut|develop|hacking|architecture|internals|maintain|releasing|(?:^|/)(?:\.|dev[/.]|(?:agents|claude|gemini)\.)",
    )
});

/// A text that is checked.
#[derive(Clone, Copy)]
pub enum Doc<'a> {
    Source(&'a Source),
    Page(&'a PageFile),
}

impl<'a> Doc<'a> {
    /// The doc at `path`, or why that is not checked.
    pub fn at(project: &'a Project, path: &RelPath) -> Result<Self, &'static str> {
        Self::among(project, path, &Editions::of(project))
    }

    fn among(
        project: &'a Project,
        path: &RelPath,
        editions: &Editions,
    ) -> Result<Self, &'static str> {
        if let Some(file) = project.pages.get(path) {
            return Self::of_page(project, file);
        }
        let source = project.source(path.as_str()).ok_or("it is not read")?;
        if !is_prose(source) {
            return Err("it is not a README, a doc or an agent's instructions");
        }
        if is_record(&editions.without_current(path)) || is_credits(path) {
            return Err("it describes the past");
        }
        Ok(Self::Source(source))
    }

    pub fn of_page(project: &Project, file: &'a PageFile) -> Result<Self, &'static str> {
        let layout = &project.layout;
        let name = layout.page_name(&file.path);
        if file.path == layout.log() || name.starts_with("sources/") || is_record(name) {
            return Err("it describes the past");
        }
        if file.path == layout.schema() {
            return Err("its names are examples");
        }
        Ok(Self::Page(file))
    }

    /// All that are checked.
    pub(super) fn all(project: &'a Project) -> Vec<Self> {
        let editions = Editions::of(project);
        let sources = project.sources.values().filter(|source| is_prose(source));
        sources
            .map(|source| &source.path)
            .chain(project.pages.keys())
            .filter_map(|path| Self::among(project, path, &editions).ok())
            .collect()
    }

    /// The files that look like docs, and are too large or broken to be read.
    pub(super) fn unread(project: &Project) -> Vec<RelPath> {
        let mut paths = Vec::new();
        for (path, left_out) in project.left_out.iter() {
            // A link has no text of its own.
            let is_doc = is_markup(path) && left_out.reason() != LeftOut::LINK;
            let is_past = is_record(path.as_str()) || is_credits(path);
            if is_doc && !project.layout.is_document(path) && !is_past {
                paths.push(path.clone());
            }
        }
        paths
    }

    pub fn path(self) -> &'a RelPath {
        match self {
            Self::Source(source) => &source.path,
            Self::Page(file) => &file.path,
        }
    }

    pub fn digest(self) -> Digest {
        match self {
            Self::Source(source) => source.digest,
            Self::Page(file) => file.digest,
        }
    }

    /// Whether it speaks of the repository itself. A manual also speaks of its readers' own files and scripts.
    pub fn is_for_contributors(self) -> bool {
        matches!(self, Self::Page(_)) || CONTRIBUTOR_NAME.is_match(self.path().as_str())
    }

    pub fn is_readme(self) -> bool {
        self.path().stem().eq_ignore_ascii_case("readme")
    }

    pub fn is_markdown(self) -> bool {
        !matches!(self.path().extension(), "rst" | "txt")
    }

    /// What is checked of it, on the lines where it stands.
    pub fn text(self, project: &Project) -> Option<String> {
        match self {
            Self::Source(source) => Some(project.text(source)?.to_string()),
            Self::Page(file) => Some(uncited_text(file)),
        }
    }
}

fn is_prose(source: &Source) -> bool {
    let path = &source.path;
    if !matches!(source.content, Content::Text) || is_foreign(path) {
        return false;
    }
    match source.role {
        // A site's code lies among its docs.
        Role::Docs if is_markup(path) => true,
        Role::Docs => OTHER_EXTENSIONS.contains(&path.extension()) && !path.name().starts_with('.'),
        Role::Document | Role::Generated | Role::Vendored => false,
        // The markdown among tests is mostly their input.
        Role::Test => matches!(path.stem(), "README" | "AGENTS" | "CLAUDE"),
        _ => is_markup(path) || is_rule_file(path) || path.name() == "README",
    }
}

pub fn is_markup(path: &RelPath) -> bool {
    MARKUP_EXTENSIONS.contains(&path.extension())
}

/// An editor's rules for agents, in a file with no extension.
pub fn is_rule_file(path: &RelPath) -> bool {
    RULE_FILES.contains(&path.name())
}

fn is_record(path: &str) -> bool {
    RECORD_NAME.is_match(path)
}

/// Whether a file tells who did what. Among other docs, `credits.md` may be about a feature.
fn is_credits(path: &RelPath) -> bool {
    if path.folder().is_root() {
        return CREDITS_STEMS.contains(&path.stem().to_ascii_uppercase().as_str());
    }
    CREDITS_STEMS.contains(&path.stem())
}

/// The page with spaces in place of what other rules check: compiled facts, cited statements and links.
fn uncited_text(file: &PageFile) -> String {
    let page = &file.page;
    let cited = page
        .statements
        .iter()
        .filter(|statement| !statement.marks.is_empty());
    let spans = cited
        .map(|statement| &statement.span)
        .chain(page.footnotes.iter().map(|footnote| &footnote.span))
        .chain(page.links.iter().map(|link| &link.target_span))
        .chain(page.block.iter().map(|block| &block.span))
        .chain([&page.frontmatter.span]);
    let mut bytes = page.text.clone().into_bytes();
    for span in spans {
        let inside = bytes.get_mut(span.clone()).into_iter().flatten();
        inside
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

//! Writing tasks. They are derived from the wiki as it is, never stored, so any writer can stop and any other go on.

mod change;
mod digest;
mod enrich;
mod entry;
mod explain;
mod material;
mod refresh;
mod review;

use anyhow::{Context, Result};

use crate::analysis::Wiki;
use crate::authoring::shown;
use crate::base::text::clip;
use crate::base::{Digest, RelPath};
use crate::compile::{self, Form, log};
use crate::evidence::Check;

/// In the order in which they are handed out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Refresh,
    Digest,
    Explain,
    Review,
    Enrich,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub kind: Kind,
    /// A page, a folder or a file; with the kind, it names the task.
    pub subject: String,
    /// The page to write, and the section of it.
    pub page: RelPath,
    pub section: Option<String>,
    /// What it is about, for choosing tasks by folder.
    pub paths: Vec<RelPath>,
    /// Of the material that it shows. An answer to other material is refused.
    pub stamp: String,
    /// Of the inputs for which `finish` holds.
    pub inputs: Digest,
}

/// A task as its writer gets it.
pub struct Brief {
    /// What to write.
    pub request: String,
    /// The calls that save it, with `{id}` for the task's id.
    pub calls: String,
    /// Most useful first.
    pub material: Vec<String>,
}

/// A written text of this length is neither clipped nor cut in a task.
const WHOLE_TEXT_TOKENS: usize = 900;

const KINDS: [(Kind, &str); 5] = [
    (Kind::Refresh, "refresh"),
    (Kind::Digest, "digest"),
    (Kind::Explain, "explain"),
    (Kind::Review, "review"),
    (Kind::Enrich, "enrich"),
];

/// Tells whether `finish` has ended a task as it stands.
fn finished(wiki: &Wiki) -> impl Fn(&Task) -> bool {
    let keys = log::finished(&wiki.project);
    move |task| keys.contains(task.finish_key().as_str())
}

pub fn pending(wiki: &Wiki) -> Vec<Task> {
    let is_finished = finished(wiki);
    let all = [
        refresh::pending(wiki, &is_finished),
        digest::pending(wiki),
        explain::pending(wiki),
        review::pending(wiki),
        enrich::pending(wiki),
    ];
    all.into_iter()
        .flatten()
        .filter(|task| !is_finished(task))
        .collect()
}

/// The pairs of pages that still wait for a review.
pub fn open_reviews(wiki: &Wiki) -> std::collections::BTreeSet<Vec<RelPath>> {
    let is_finished = finished(wiki);
    review::pending(wiki)
        .into_iter()
        .filter(|task| !is_finished(task))
        .map(|task| task.paths)
        .collect()
}

/// The task that an id or a source path names, as it stands now. It need not be pending.
pub fn named(wiki: &Wiki, name: &str) -> Result<Task> {
    let plain = name
        .rsplit_once('@')
        .filter(|_| name.contains(':'))
        .map_or(name, |(plain, _)| plain)
        .trim();
    let found = match plain
        .split_once(':')
        .and_then(|(kind, subject)| Some((Kind::named(kind)?, subject)))
    {
        Some((Kind::Refresh, subject)) => refresh::of(wiki, subject, &finished(wiki)),
        Some((Kind::Digest, subject)) => digest::of(wiki, subject),
        Some((Kind::Explain, subject)) => explain::of(wiki, subject),
        Some((Kind::Review, subject)) => review::of(wiki, subject),
        Some((Kind::Enrich, subject)) => enrich::of(wiki, subject),
        None => {
            let path = RelPath::parse(plain)?;
            let component = wiki.components().by_folder.get(&path).map(|it| &it.page);
            let own = pending(wiki).into_iter().find(|task| {
                task.paths.contains(&path)
                    || wiki.project.layout.page_name(&task.page) == plain
                    || Some(&task.page) == component
                    || task.name().split(':').next() == Some(plain)
            });
            own.or_else(|| digest::of(wiki, path.as_str()))
                .or_else(|| explain::of(wiki, &path.to_string()))
        }
    };
    found.with_context(|| {
        format!(
            "`{}` is no task, and no source that one could be about: call ingest with action `task` for the next one",
            clip(name, 80)
        )
    })
}

/// The section of `SCHEMA.md` that every writer must follow.
pub fn rules(wiki: &Wiki) -> String {
    let saved = wiki
        .project
        .pages
        .get(&wiki.project.layout.schema())
        .map(|it| it.page.clone());
    let page = saved.unwrap_or_else(|| crate::page::Page::parse(compile::scaffold::schema(wiki)));
    let standard = [
        "How this wiki is kept",
        "Citations",
        "Folders",
        "Operations",
        "Quality gates",
    ];
    let own = page
        .sections
        .iter()
        .filter(|it| !standard.contains(&it.title.as_str()))
        .map(|it| page.text[it.own_text.clone()].trim());
    let text = if page.sections.is_empty() {
        page.text[page.body()].trim().to_owned()
    } else {
        own.collect::<Vec<_>>().join("\n")
    };
    clip(&text, 2_400)
}

impl Kind {
    pub fn named(name: &str) -> Option<Self> {
        KINDS
            .iter()
            .find(|(_, known)| *known == name)
            .map(|(kind, _)| *kind)
    }
}

impl Task {
    pub fn name(&self) -> String {
        format!(
            "{}:{}",
            KINDS
                .iter()
                .find(|(kind, _)| *kind == self.kind)
                .map_or("", |(_, name)| name),
            self.subject
        )
    }

    /// Its name, what it shows of the sources, and what it shows of its page.
    pub fn id(&self, wiki: &Wiki) -> String {
        format!("{}@{}.{}", self.name(), self.stamp, self.page_stamp(wiki))
    }

    /// The page's name, with the section.
    pub fn target(&self, wiki: &Wiki) -> String {
        format!(
            "{}{}",
            wiki.project.layout.page_name(&self.page),
            self.section
                .as_ref()
                .map(|it| format!("#{it}"))
                .unwrap_or_default()
        )
    }

    pub fn page_stamp(&self, wiki: &Wiki) -> String {
        let written = wiki
            .project
            .pages
            .get(&self.page)
            .and_then(|file| Some(file.page.written_in(self.span(&file.page)?)));
        Digest::of(written.unwrap_or_default().trim()).short(4)
    }

    fn span(&self, page: &crate::page::Page) -> Option<crate::page::Span> {
        self.section.as_ref().map_or(Some(page.body()), |name| {
            page.sections_named(name)
                .first()
                .filter(|it| !it.is_compiled)
                .map(|it| it.span.clone())
        })
    }

    pub fn finish_key(&self) -> String {
        Digest::of_parts([self.name().as_bytes(), self.inputs.as_ref()]).short(10)
    }

    /// Whether a task handed out with `stamp` showed this citation as it stands now.
    pub fn showed(stamp: &str, check: &Check) -> bool {
        stamp
            .as_bytes()
            .chunks(4)
            .any(|key| key == refresh::key(check).as_bytes())
    }

    /// What its writer is shown, and the task as far as that goes: a refresh takes only what fits `room`.
    pub fn brief(&self, wiki: &Wiki, room: usize) -> (Self, Brief) {
        let brief = match self.kind {
            Kind::Refresh => return refresh::brief(wiki, self, room),
            Kind::Digest => digest::brief(wiki, self),
            Kind::Explain => explain::brief(wiki, self),
            Kind::Review => review::brief(wiki, self),
            Kind::Enrich => enrich::brief(wiki, self),
        };
        (self.clone(), brief)
    }

    /// Whether its material holds all the text that it may replace.
    pub fn shows_its_text(&self, wiki: &Wiki) -> bool {
        matches!(self.kind, Kind::Explain | Kind::Enrich)
            && self
                .written(wiki)
                .is_none_or(|text| crate::base::tokens::estimate(&text) < WHOLE_TEXT_TOKENS)
    }

    /// What is already written where the task writes.
    fn written(&self, wiki: &Wiki) -> Option<String> {
        let file =
            compile::page(wiki, &self.page, Form::Saved).filter(|it| it.page.has_written_text())?;
        let span = self.span(&file.page)?;
        let block = file
            .page
            .block
            .as_ref()
            .map(|it| it.span.clone())
            .filter(|it| span.contains(&it.start))
            .unwrap_or(span.end..span.end);
        let text = [span.start..block.start, block.end..span.end]
            .map(|part| shown::pieces(wiki, &file, part).join("\n"))
            .join("\n");
        Some(format!(
            "Already in {}:\n{}",
            self.target(wiki),
            crate::base::text::fenced("markdown", &clip(text.trim(), 5_000))
        ))
    }
}

pub use change::change;
pub use digest::summarised_by;
pub use enrich::is_thin;
pub use material::excerpt;
pub use refresh::{narrowed, open_count, shown_statements};

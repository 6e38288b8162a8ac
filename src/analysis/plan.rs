//! The wiki's plan: a page that lists the pages to write, and that a person may edit.
//!
//! Each list item is a page: a link or only a title, then what the page answers, and then, as inline
//! code, what its writer starts from.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::Links;
use crate::base::RelPath;
use crate::base::text::{has_words, one_line, pattern};
use crate::model::{PageFile, Project};
use crate::page::{Link, Page, Span, markup};

pub const FLOWS: &str = "flows";
pub const CONCEPTS: &str = "concepts";
pub const PLAYBOOKS: &str = "playbooks";

const STARTS_PHRASE: &str = "Start from";
/// The items under a heading that starts with one of these are not pages.
const NOT_PAGES: [&str; 3] = ["left out", "later", "notes"];

static BULLET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?"));
static CODE_SPAN: LazyLock<Regex> = LazyLock::new(|| pattern(r"`([^`]+)`"));
static TITLE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r":\**\s|\s[-–—]\s|\. "));

#[derive(Clone, Default)]
pub struct Plan {
    /// In the order of the page, each page once.
    pub topics: Vec<Topic>,
    by_page: FxHashMap<RelPath, usize>,
    by_title: FxHashMap<String, usize>,
}

#[derive(Clone)]
pub struct Topic {
    /// The heading that it stands under.
    pub group: String,
    pub page: RelPath,
    pub title: String,
    /// What the page is to answer.
    pub question: String,
    /// Files, folders, definitions and commits, as they were typed.
    pub starts: Vec<String>,
}

impl Plan {
    pub fn parse(project: &Project, links: &Links, page: &Page) -> Self {
        let items = list_items(page).into_iter();
        Self::new(items.filter_map(|item| Topic::parse(project, links, page, item)))
    }

    /// Of several topics with one page, the first is kept.
    pub fn new(topics: impl IntoIterator<Item = Topic>) -> Self {
        let mut plan = Self::default();
        for topic in topics {
            if !plan.by_page.contains_key(&topic.page) {
                let index = plan.topics.len();
                plan.by_page.insert(topic.page.clone(), index);
                plan.by_title.entry(topic.title.clone()).or_insert(index);
                plan.topics.push(topic);
            }
        }
        plan
    }

    pub fn topic_at(&self, page: &RelPath) -> Option<&Topic> {
        self.topics.get(*self.by_page.get(page)?)
    }

    /// Where a page comes in the order of reading. One that is not planned comes last.
    pub fn position(&self, page: &RelPath) -> usize {
        self.by_page.get(page).copied().unwrap_or(usize::MAX)
    }

    /// By the name of its page, such as `flows/login`, or by its title.
    pub fn topic_named(&self, project: &Project, name: &str) -> Option<&Topic> {
        let page = project.layout.wiki.join(&format!("{name}.md"));
        page.and_then(|page| self.topic_at(&page))
            .or_else(|| self.topic_at(&portable_page(project, name)))
            .or_else(|| self.topics.get(*self.by_title.get(name)?))
    }

    /// The topic that a link of the page `from` leads to, though its page may be unwritten.
    pub fn topic_linked(&self, project: &Project, from: &RelPath, link: &Link) -> Option<&Topic> {
        let beside = from.folder().join(&link.target);
        beside
            .and_then(|path| self.topic_named(project, project.layout.page_name(&path)))
            .or_else(|| self.topic_named(project, &link.target))
    }

    /// The text of a plan's page, frontmatter and all.
    pub fn markdown(&self, project: &Project) -> String {
        let mut text = format!(
            "---\ntype: {}\ntitle: Plan\ndescription: The pages of this wiki, in the order in which to read them\n---\n\n\
             Each item is a page, with what it answers and the code to start from. Add, remove or \
             reorder items as you like: those that have no page yet are the tasks to write.\n",
            PageFile::PLAN
        );
        let from = project.layout.plan();
        for group in self
            .topics
            .chunk_by(|left, right| left.group == right.group)
        {
            text += "\n";
            if !group[0].group.is_empty() {
                text += &format!("## {}\n\n", markup::escape(&group[0].group));
            }
            for topic in group {
                let title = markup::escape(&topic.title);
                let address = markup::address(&from, &topic.page);
                text += &format!("- [{title}]({address}): {}", topic.question);
                if !topic.starts.is_empty() {
                    let starts = Vec::from_iter(topic.starts.iter().map(|it| markup::code(it)));
                    text += &format!(" {STARTS_PHRASE} {}.", starts.join(", "));
                }
                text.push('\n');
            }
        }
        text
    }
}

impl Topic {
    fn parse(project: &Project, links: &Links, page: &Page, item: Span) -> Option<Self> {
        let section = page.section_at(item.start);
        let group = section.map(|section| section.title.clone());
        let group = group.unwrap_or_default();
        let lowercase_group = group.to_lowercase();
        let text = &page.text[item.clone()];
        let is_struck_out = text.starts_with("~~");
        if is_struck_out || NOT_PAGES.iter().any(|it| lowercase_group.starts_with(it)) {
            return None;
        }

        let start = item.end - text.trim_start_matches('*').len();
        let position = page
            .links
            .binary_search_by_key(&start, |link| link.span.start);
        let link = position.ok().map(|position| &page.links[position]);
        let (title, rest) = match (link, TITLE_END.find(text)) {
            (Some(link), _) => (
                link.label(&page.text),
                page.text.get(link.span.end..item.end)?,
            ),
            (None, Some(end)) => (&text[..end.start()], &text[end.end()..]),
            (None, None) => (text, ""),
        };
        let title = one_line(&markup::unescape(title).replace(['*', '`'], ""));
        let layout = &project.layout;
        let path = match link {
            Some(link) if link.is_external() => return None,
            Some(link) => match links.resolve(project, &layout.plan(), link) {
                Some(existing) => existing,
                None if link.target.contains('/') || link.target.ends_with(".md") => {
                    let typed = layout.wiki.join(&link.target)?;
                    portable_page(project, typed.below(&layout.wiki)?)
                }
                None => page_for_title(project, links, &link.target, &lowercase_group),
            },
            None => page_for_title(project, links, &title, &lowercase_group),
        };
        let can_be_written =
            layout.is_page(&path) && !layout.is_reserved(&path) && path != layout.plan();
        if !can_be_written || !has_words(&title) {
            return None;
        }

        let rest = one_line(rest.trim_start_matches(['*', ':', ' ', '-', '–', '—']));
        let (question, starts) = rest
            .rsplit_once(STARTS_PHRASE)
            .unwrap_or((rest.as_str(), rest.as_str()));
        let starts = CODE_SPAN.captures_iter(starts);
        Some(Self {
            group,
            page: path,
            title,
            question: question.trim().to_owned(),
            starts: starts.map(|found| found[1].to_owned()).collect(),
        })
    }
}

/// The text of each list item, without its bullet.
fn list_items(page: &Page) -> Vec<Span> {
    let mut items: Vec<Span> = Vec::new();
    let mut is_in_item = false;
    let mut offset = page.body().start;
    for line in page.text[page.body()].split_inclusive('\n') {
        let end = offset + line.trim_end().len();
        let first_character = offset + line.len() - line.trim_start().len();
        if line.trim().is_empty() || line.starts_with(['#', '<']) || page.is_compiled(offset) {
            is_in_item = false;
        } else if let Some(bullet) = BULLET.find(line) {
            is_in_item = !page.literal.contains(first_character);
            if is_in_item {
                items.push((offset + bullet.end()).min(end)..end);
            }
        } else if is_in_item && let Some(last) = items.last_mut() {
            last.end = end;
        }
        offset += line.len();
    }
    items
}

/// The page that has this title, or else a new one in the folder that suits its heading.
fn page_for_title(project: &Project, links: &Links, title: &str, group: &str) -> RelPath {
    if let [existing] = links.titled(title) {
        return existing.clone();
    }
    let folder = if group.contains("flow") {
        FLOWS
    } else if group.contains("change") || group.contains("playbook") {
        PLAYBOOKS
    } else {
        CONCEPTS
    };
    portable_page(project, &format!("{folder}/{}", title.replace('/', " ")))
}

/// Where a new page of this name is saved.
fn portable_page(project: &Project, name: &str) -> RelPath {
    let parts = name.trim_end_matches(".md").split('/');
    let parts = Vec::from_iter(parts.map(markup::portable_name));
    project
        .layout
        .wiki
        .child(&format!("{}.md", parts.join("/")))
}

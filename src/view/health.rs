//! The health page: how much is explained, and what is stale, faulty or left to write.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::address::Address;
use super::context::{Findings, View};
use super::frame::Screen;
use super::html::{escape, list, paged, quiet, section, with_code};
use super::{evidence, parts, statement};
use crate::authoring::apart::StatementsByPage;
use crate::base::RelPath;
use crate::evidence::{CheckedStatement, Target};
use crate::lint::{self, Finding, RULES, Severity};
use crate::model::PageFile;
use crate::tasks::{Kind, PLAN, Task};

const STALE: &str = "stale-citation";
/// Stands in an address for a rule.
const TASKS: &str = "tasks";
const FEW: usize = 5;
/// After edits to more, all pages are checked again.
const MAX_EDITED_PAGES: usize = 20;

pub fn show(view: &View) -> Result<Screen> {
    if view.is_large() && view.kept.findings.get().is_none() && view.defer() {
        let files = view.project.pages.len() + view.project.sources.len();
        let body = format!(
            "<p role=\"status\">Checking {files} files…</p>\
             <noscript><a href=\"?wait=1\">Wait for the result</a></noscript>"
        );
        return Ok(Screen::new("Health", body));
    }
    let findings = findings(view)?;
    let tasks = shown_tasks(view);
    let (cited, stale) = statements(view);

    let components = &view.components().by_folder;
    let explained = components
        .keys()
        .filter(|folder| parts::written_page(view, folder).is_some());
    let figure = |number: usize, one: &'static str, many: &'static str| {
        (number.to_string(), if number == 1 { one } else { many })
    };
    let mut figures = vec![
        figure(cited, "cited statement", "cited statements"),
        (stale.len().to_string(), "stale"),
        figure(findings.values().map(Vec::len).sum(), "finding", "findings"),
        figure(tasks.len(), "task pending", "tasks pending"),
    ];
    if !components.is_empty() {
        figures.insert(
            0,
            (
                format!("{} of {}", explained.count(), components.len()),
                "components explained",
            ),
        );
    }
    let mut body = list(
        "figures",
        figures
            .iter()
            .map(|(value, label)| format!("<b>{value}</b>{label}")),
    );

    if let Some(left_out) = view.left_out() {
        body += &format!(
            "<p class=\"quiet\">This site leaves out {left_out}, and the findings in them. \
             <code>wikic lint</code> has them all.</p>"
        );
    }

    let mut rules: Vec<_> = findings.iter().collect();
    rules.sort_by_key(|(name, found)| {
        (
            **name != STALE,
            is_optional(view, name),
            found.first().map(|it| it.severity),
        )
    });
    let total = |(name, found): &(&&str, &Vec<Finding>)| {
        let mut link = view.link(&all_of(name, 0), name);
        if is_optional(view, name) {
            link += " <span class=\"from\">wikic's convention, optional here</span>";
        }
        format!(
            "{}<span class=\"name\">{link}</span><b>{}</b>",
            severity(&found[0]),
            found.len()
        )
    };
    body += &section(
        "Findings by rule",
        &list("rows totals", rules.iter().map(total)),
    );
    for (name, found) in rules {
        let items: Vec<String> = if *name == STALE {
            let mut pages = StatementsByPage::default();
            stale
                .iter()
                .take(FEW)
                .map(|(file, checked)| {
                    statement::found(view, pages.of(view, file), checked.statement)
                        + &evidence::changes(view, file, checked)
                })
                .collect()
        } else {
            found.iter().take(FEW).map(|it| finding(view, it)).collect()
        };
        let html = explanation(name) + &list("rows", items) + &way_to_all(view, name, found.len());
        body += &section(
            if *name == STALE {
                "Stale statements"
            } else {
                name
            },
            &html,
        );
    }
    let first_tasks = list("rows", tasks.iter().take(FEW * 2).map(|it| task(view, it)));
    body += &section(
        "Pending tasks",
        &(first_tasks + &way_to_all(view, TASKS, tasks.len())),
    );
    Ok(Screen::new("Health", body))
}

/// All the findings of one rule, or all the tasks.
pub fn of_rule(view: &View, rule: &str, from: usize) -> Result<Screen> {
    let address = |from| all_of(rule, from);
    let body = if rule == TASKS {
        let tasks = shown_tasks(view);
        let (shown, pager) = paged(view, &tasks, from, address);
        list("rows", shown.iter().map(|it| task(view, it))) + &pager
    } else if rule == STALE {
        let (_, stale) = statements(view);
        let (shown, pager) = paged(view, &stale, from, address);
        let mut pages = StatementsByPage::default();
        list(
            "rows",
            shown.iter().map(|(file, checked)| {
                statement::found(view, pages.of(view, file), checked.statement)
            }),
        ) + &pager
    } else {
        RULES
            .iter()
            .find(|known| known.name == rule)
            .context("There is no such rule.")?;
        let found = findings(view)?.get(rule).map_or(&[][..], Vec::as_slice);
        let (shown, pager) = paged(view, found, from, address);
        list("rows", shown.iter().map(|it| finding(view, it))) + &pager
    };
    let body = if body.is_empty() {
        "<p>There are none.</p>".to_owned()
    } else {
        body
    };
    let mut screen = Screen::new(
        if rule == TASKS { "Pending tasks" } else { rule },
        explanation(rule) + &body,
    );
    screen.trail = view.link(&Address::Health, "Health");
    Ok(screen)
}

pub fn findings<'v>(view: &'v View) -> Result<&'v Findings> {
    // A second visitor waits for the first one's result.
    let kept = view.kept.findings.get_or_init(|| {
        let snapshot = view.snapshot;
        std::thread::scope(|scope| {
            // Comparing the pages takes as long as all the other rules.
            scope.spawn(|| (snapshot.conflicts(), snapshot.duplicates()));
            run_rules(view).map(Arc::new)
        })
    });
    kept.as_deref().map_err(|error| anyhow!("{error:#}"))
}

/// Each by name, since in someone else's wiki a whole lint sums up each of wikic's conventions in one finding.
fn run_rules(view: &View) -> Result<Findings> {
    let disabled = &view.project.layout.settings.lint.disable;
    let since = since_last_check(view);
    let mut by_rule = Findings::new();
    for rule in RULES.iter() {
        if disabled.iter().any(|name| name == rule.name) {
            continue;
        }
        let mut found = match &since {
            Some((former, edited)) => {
                let former = former.get(rule.name).map_or(&[][..], Vec::as_slice);
                lint::findings_after_edit(view, rule.name, former, edited)?
            }
            None => lint::findings(view, &RelPath::root(), Some(rule.name))?,
        };
        found.retain(|finding| view.shows(&finding.path));
        if !found.is_empty() {
            by_rule.insert(rule.name, found);
        }
    }
    Ok(by_rule)
}

/// The findings of the last check, if only a few pages have been edited since; and those pages.
fn since_last_check<'v>(view: &'v View) -> Option<(&'v Findings, BTreeSet<&'v RelPath>)> {
    let (former, mark) = view.kept.former_findings.as_ref()?;
    let edited: BTreeSet<&RelPath> = view.project.changes.since(*mark)?.iter().collect();
    let is_page = |path: &&RelPath| view.project.layout.is_page(path);
    if edited.len() > MAX_EDITED_PAGES || !edited.iter().all(is_page) {
        return None;
    }
    Some((&**former, edited))
}

fn is_optional(view: &View, name: &str) -> bool {
    let is_convention = RULES
        .iter()
        .any(|rule| rule.name == name && rule.is_convention);
    is_convention && !view.project.wiki_is_ours()
}

/// How many statements cite anything, and those that are stale. An ordinary footnote is no citation.
fn statements<'v>(view: &'v View) -> (usize, Vec<(&'v PageFile, CheckedStatement)>) {
    let mut cited = 0;
    let mut stale = Vec::new();
    for file in view
        .project
        .content_pages()
        .filter(|file| !file.page.footnotes.is_empty())
    {
        for checked in view.check(file).iter() {
            let mut targets = checked.citations.iter().map(|check| &check.citation.target);
            cited += usize::from(targets.any(|target| !matches!(target, Target::Note(_))));
            if checked.status.is_stale() {
                stale.push((file, checked.clone()));
            }
        }
    }
    (cited, stale)
}

fn shown_tasks<'v>(view: &'v View) -> Vec<&'v Task> {
    let is_shown = |path: &RelPath| view.shows(path) || !view.project.layout.is_document(path);
    view.tasks()
        .iter()
        .filter(|task| task.paths.iter().all(is_shown))
        .collect()
}

fn all_of(rule: &str, from: usize) -> Address {
    let rule = rule.to_owned();
    Address::Findings { rule, from }
}

fn way_to_all(view: &View, rule: &str, total: usize) -> String {
    if total <= FEW {
        return String::new();
    }
    format!(
        "<p class=\"actions\">{}</p>",
        view.link(&all_of(rule, 0), &format!("All {total}"))
    )
}

fn explanation(name: &str) -> String {
    let rule = RULES.iter().find(|rule| rule.name == name);
    rule.map(|rule| format!("<p class=\"quiet\">{}</p>", with_code(rule.explanation)))
        .unwrap_or_default()
}

fn severity(finding: &Finding) -> &'static str {
    match finding.severity {
        Severity::Error => "<b class=\"badge stale\">error</b>",
        Severity::Warning => "<b class=\"badge guess\">warning</b>",
        Severity::Info => "<b class=\"badge\">note</b>",
    }
}

pub fn finding(view: &View, finding: &Finding) -> String {
    let Finding {
        path,
        line,
        message,
        ..
    } = finding;
    let place = format!("{path}:{line}");
    let link = if view.is_file(path) {
        view.link(&Address::line(path, (*line).max(1)), &place)
    } else {
        escape(&place)
    };
    // A message may quote the page, and a site holds none of its comments.
    let page = view.project.pages.get(path);
    if view.site.is_some() && page.is_some_and(|file| file.page.comments().next().is_some()) {
        return link;
    }
    format!("{link}<span class=\"about\">{}</span>", with_code(message))
}

fn task(view: &View, task: &Task) -> String {
    let name = task.name();
    let kind = name.split(':').next().unwrap_or_default();
    let link = match place_of(view, task) {
        Some(address) => view.link(&address, &task.subject),
        None => escape(&task.subject),
    };
    let mut html = format!("<b class=\"badge\">{kind}</b> {link}");
    html += &format!(" {}", quiet(in_plain_words(task)));
    let target = task.target(view);
    if target != task.subject {
        html += &format!(" {}", quiet(&format!("· writes {target}")));
    }
    html
}

fn in_plain_words(task: &Task) -> &'static str {
    match task.kind {
        Kind::Refresh => "Check its statements against their sources",
        Kind::Update => "Tell of what was added or deprecated",
        Kind::Digest => "Take this document into the wiki",
        Kind::Explain if task.subject == PLAN => "Choose which pages the wiki should have",
        Kind::Explain => "Write how this works, with citations",
        Kind::Review => "Settle a possible contradiction or repetition",
        Kind::Enrich => "Write a missing page, or fill out a thin one",
    }
}

/// The line that a task is about; or else the page that it writes, or the file that it reads.
fn place_of(view: &View, task: &Task) -> Option<Address> {
    if let Some(file) = view.project.pages.get(&task.page) {
        let checks = view.check(file);
        let due = checks
            .iter()
            .find(|it| it.citations.iter().any(|check| check.needs_writer()));
        if task.kind == Kind::Refresh
            && let Some(checked) = due
        {
            return Some(statement::address(file, checked.statement));
        }
        let sections = task
            .section
            .as_ref()
            .map(|name| file.page.sections_named(name));
        if let Some(section) = sections
            .unwrap_or_default()
            .iter()
            .find(|it| !it.is_compiled)
        {
            return Some(Address::line(
                &file.path,
                file.page.line(section.span.start),
            ));
        }
    }
    if task.kind == Kind::Review
        && let Some(conflict) = view.conflicts().iter().find(|it| it.pages() == task.paths)
    {
        let (path, index) = &conflict.sides[0];
        return Some(statement::address(view.project.pages.get(path)?, *index));
    }
    let wanting = view
        .backlinks()
        .wanted
        .get(&task.subject)
        .into_iter()
        .flatten();
    let mut paths = std::iter::once(&task.page)
        .chain(&task.paths)
        .chain(wanting);
    paths
        .find(|path| view.is_file(path))
        .cloned()
        .map(Address::File)
}

//! Shows a page of the wiki, or one of its sections.

use anyhow::{Context, Result};

use crate::authoring::shown::{self, note};
use crate::base::text::list;
use crate::base::tokens;
use crate::evidence::Check;
use crate::model::PageFile;
use crate::ops::{Answer, CitationDetails, PageDetails, Reply};
use crate::snapshot::Snapshot;

/// Longer frontmatter is left out; a write keeps it all the same.
const FRONTMATTER_TOKENS: usize = 150;

pub fn details(check: &Check) -> CitationDetails {
    CitationDetails {
        target: check.citation.target.to_string(),
        status: check.status,
        path: check.path().or(check.citation.target.path()).cloned(),
        lines: check.lines,
    }
}

/// `file` is the page with its compiled block as of now; it may not have been saved yet.
pub fn show(
    snapshot: &Snapshot,
    file: &PageFile,
    section: Option<&str>,
    cursor: Option<&str>,
    mut reply: Reply,
) -> Result<Answer<PageDetails>> {
    let (page, name) = (&file.page, snapshot.project.layout.page_name(&file.path));
    let titles = || list(page.sections.iter().map(|it| &it.title), 15);
    let section = section
        .map(|wanted| {
            page.sections_named(wanted)
                .first()
                .copied()
                .with_context(|| {
                    format!(
                        "{name} has no section `{wanted}`. Its sections: {}",
                        titles()
                    )
                })
        })
        .transpose()?;
    let span = section.map_or(0..page.text.len(), |it| it.span.clone());
    let frontmatter = &page.text[page.frontmatter.span.clone()];
    let says_more = page.frontmatter.error.is_some()
        || page
            .frontmatter
            .fields
            .keys()
            .any(|key| key != "type" && key != "title");
    let shows_frontmatter = says_more && tokens::estimate(frontmatter) <= FRONTMATTER_TOKENS;
    if let Some(problem) = &page.frontmatter.error {
        reply.notice(format!(
            "{}:{}: its frontmatter is not valid YAML",
            file.path, problem.line
        ));
    }
    let pieces = shown::pieces(
        snapshot,
        file,
        if section.is_none() && !shows_frontmatter {
            page.body()
        } else {
            span.clone()
        },
    );
    let checks = snapshot.check(file);
    let own: Vec<_> = checks
        .iter()
        .filter(|it| span.contains(&page.statements[it.statement].span.start))
        .collect();
    let uncited = page.statements_in(span.clone()).count() - own.len();
    let caveat = match uncited {
        _ if uncited == 0 || snapshot.project.layout.is_reserved(&file.path) => "",
        _ if own.is_empty() => "; this text cites nothing, so it is not checked",
        _ => "; text without a footnote is not checked",
    };
    let revision = section
        .is_none_or(|it| !it.is_compiled)
        .then(|| shown::revision(snapshot, file, span));
    reply.push(&note(
        if cursor.is_some_and(|it| it != "0") {
            "continued"
        } else {
            "page"
        },
        &format!("{name}, \"{}\"", file.title()),
    ));
    let last = revision
        .iter()
        .map(|revision| note("revision", &format!("{revision}{caveat}")));
    let whole: Vec<String> = pieces.iter().cloned().chain(last).collect();
    let is_whole = cursor.is_none_or(|it| it == "0") && reply.try_push_all(&whole);
    if !is_whole {
        let sections = if section.is_none() && page.sections.len() > 1 && cursor.is_none() {
            format!("; sections, to read as page#section: {}", titles())
        } else {
            String::new()
        };
        reply.ending_with(
            &note(
                "continued",
                &format!("not the whole text, so no revision{caveat}{sections}"),
            ),
            |reply| reply.push_items(&pieces, cursor, "lines"),
        )?;
    }
    let citations = own
        .iter()
        .flat_map(|it| &it.citations)
        .map(details)
        .collect();
    Ok(reply.finish(PageDetails {
        page: file.path.to_string(),
        revision: revision.filter(|_| is_whole),
        citations,
    }))
}

//! Folds one page into another.

use super::splice;
use crate::base::text::fenced;
use crate::compile::block::with_gap;
use crate::page::{Page, frontmatter, markup};

/// Fields that a merge combines, or leaves to the receiving page.
const MERGED_FIELDS: [&str; 6] = [
    "type",
    "title",
    "description",
    "aliases",
    "tags",
    "generated",
];

/// The text of `into`, with `page` as a new section under `title`. It also takes that title as an
/// alias, and the frontmatter fields that it lacks.
pub fn merge_pages(title: &str, page: &Page, into: &Page) -> String {
    let mut body = body_as_section(title, page);
    if let Some(description) = displaced_description(page, into) {
        body = format!("{}\n\n{}", markup::escape(&description), body.trim());
    }
    let displaced = displaced_entries(page, into);
    if !displaced.is_empty() {
        body = format!("{}\n\n{}", fenced("yaml", &displaced), body.trim());
    }

    let end = splice::end_of_written_text(into);
    let gap_before = &with_gap(&into.text[..end])[end..];
    let gap_after = if end < into.text.len() { "\n" } else { "" };
    let section = format!(
        "{gap_before}## {}\n\n{}\n{gap_after}",
        markup::escape(title),
        body.trim()
    );
    let text = splice::insert(into, end..end, &section);
    if into.frontmatter.error.is_some() {
        return text;
    }
    merge_frontmatter(text, title, page, into)
}

/// The written text, without its title, and with every heading one level deeper.
fn body_as_section(title: &str, page: &Page) -> String {
    let mut edits = vec![(page.frontmatter.span.clone(), String::new())];
    if let Some(block) = &page.block {
        edits.push((block.span.clone(), String::new()));
    }
    for (index, section) in page.sections.iter().enumerate() {
        let start = section.span.start;
        if index == 0 && section.level == 1 && section.title == title {
            edits.push((start..section.own_text.start, String::new()));
        } else if !section.is_compiled && section.level < 6 && page.text[start..].starts_with('#') {
            edits.push((start..start, "#".to_owned()));
        }
    }
    markup::spliced(&page.text, edits)
}

/// The page's description, if it cannot become that of `into`.
fn displaced_description(page: &Page, into: &Page) -> Option<String> {
    let description = page.frontmatter.text("description")?;
    let has_another = into
        .frontmatter
        .text("description")
        .is_some_and(|own| own != description);
    if has_another || into.frontmatter.error.is_some() {
        Some(description)
    } else {
        None
    }
}

/// The frontmatter lines that cannot move to `into`: comments, and fields where the pages disagree.
fn displaced_entries(page: &Page, into: &Page) -> String {
    let mut displaced = String::new();
    for (key, entry) in frontmatter::entries(&page.text[page.frontmatter.span.clone()]) {
        if MERGED_FIELDS.contains(&key.as_str()) || entry.trim().is_empty() {
            continue;
        }
        let can_move = match page.frontmatter.fields.get(&key) {
            Some(value) => into
                .frontmatter
                .fields
                .get(&key)
                .is_none_or(|own| own == value),
            None => false,
        };
        if !can_move || into.frontmatter.error.is_some() {
            displaced += &entry;
        }
    }
    displaced
}

fn merge_frontmatter(mut text: String, title: &str, page: &Page, into: &Page) -> String {
    for (key, entry) in frontmatter::entries(&page.text[page.frontmatter.span.clone()]) {
        let is_lacking = page.frontmatter.fields.contains_key(&key)
            && !into.frontmatter.fields.contains_key(&key);
        if is_lacking && key != "title" {
            text = frontmatter::with_entry(&text, &key, &entry);
        }
    }
    let mut aliases = vec![title.to_owned()];
    aliases.extend(page.aliases());
    text = extend_list(text, into, "aliases", aliases);
    extend_list(text, into, "tags", page.frontmatter.list("tags"))
}

/// Sets the field `key` to the values of `into`, followed by those of `added` that it lacks.
fn extend_list(text: String, into: &Page, key: &str, mut added: Vec<String>) -> String {
    let mut values = into.frontmatter.list(key);
    added.retain(|value| !values.contains(value));
    if added.is_empty() {
        return text;
    }
    values.extend(added);
    frontmatter::with_entry(
        &text,
        key,
        &format!("{key}: {}\n", serde_json::Value::from(values)),
    )
}

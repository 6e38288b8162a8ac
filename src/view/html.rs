//! Pieces of HTML. All outside text passes through `escape`.

use super::address::Address;
use super::context::View;
use crate::base::secrets;
use crate::page::html;

/// How many items a page of a long list has.
const PAGE_LENGTH: usize = 200;

/// Masks secrets too.
pub fn escape(text: &str) -> String {
    html::escape(&secrets::mask(text))
}

/// Text in which backticks stand around code.
pub fn with_code(text: &str) -> String {
    let escaped = escape(text);
    let pieces: Vec<&str> = escaped
        .split('`')
        .filter(|piece| !piece.is_empty())
        .collect();
    if escaped.matches('`').count() % 2 == 1 {
        return escaped;
    }
    let first_code = usize::from(!escaped.starts_with('`'));
    let mut html = String::new();
    for (index, piece) in pieces.into_iter().enumerate() {
        if index % 2 == first_code {
            html += &format!("<code>{piece}</code>");
        } else {
            html += piece;
        }
    }
    html
}

pub fn quiet(text: &str) -> String {
    format!("<span class=\"quiet\">{}</span>", escape(text))
}

pub fn notice(text: &str) -> String {
    format!("<p class=\"notice\">{}</p>", with_code(text))
}

/// Empty if the body is.
pub fn section(heading: &str, body: &str) -> String {
    if body.is_empty() {
        return String::new();
    }
    format!("<section><h2>{}</h2>{body}</section>", escape(heading))
}

/// Empty if there are no items.
pub fn list(class: &str, items: impl IntoIterator<Item = String>) -> String {
    let mut html = String::new();
    for item in items {
        html += &format!("<li>{item}</li>");
    }
    if html.is_empty() {
        return html;
    }
    format!("<ul class=\"{class}\">{html}</ul>")
}

/// A fold is not worth it for an item or two.
pub fn is_folded(length: usize, few: usize) -> bool {
    length > few + 2
}

/// The first few items, and the others under a fold.
pub fn folded_list(class: &str, mut items: Vec<String>, few: usize) -> String {
    if !is_folded(items.len(), few) {
        return list(class, items);
    }
    let rest = items.split_off(few);
    let count = rest.len();
    format!(
        "{}<details class=\"more\"><summary>{count} more</summary>{}</details>",
        list(class, items),
        list(class, rest)
    )
}

/// The page of `items` that starts at `from`, and the way to the pages before and after it.
pub fn paged<'i, T>(
    view: &View,
    items: &'i [T],
    from: usize,
    address: impl Fn(usize) -> Address,
) -> (&'i [T], String) {
    let from = from.min(items.len());
    let end = items.len().min(from + PAGE_LENGTH);
    if from == 0 && end == items.len() {
        return (items, String::new());
    }
    let mut pager = quiet(&format!(
        "{} to {end} of {}",
        end.min(from + 1),
        items.len()
    ));
    if from > 0 {
        pager += &view.link(&address(from.saturating_sub(PAGE_LENGTH)), "Previous");
    }
    if end < items.len() {
        pager += &view.link(&address(end), "Next");
    }
    (
        &items[from..end],
        format!("<p class=\"actions\">{pager}</p>"),
    )
}

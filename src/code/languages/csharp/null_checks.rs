//! One spelling for code before and after it takes up nullable references.

use crate::code::Token;

/// The tokens without the `?` of a type and the `!` after a value, and with `is null` as `== null`.
pub(super) fn loose_texts<'t>(tokens: &[&'t Token]) -> Vec<&'t str> {
    let text_at = |index: usize| tokens.get(index).map_or("", |it| it.text.as_str());
    let mut texts = Vec::new();
    // Where the open brackets stand in `texts`.
    let mut open = Vec::new();
    for (index, &token) in tokens.iter().enumerate() {
        let next = text_at(index + 1);
        let starts_value = next == "(" || next.starts_with(|c: char| c.is_alphabetic() || c == '_');
        match token.text.as_str() {
            "?" if next != "." && next != "[" => {}
            "!" if !starts_value => {}
            "is" if next == "null" => texts.push("=="),
            "is" if next == "not" && text_at(index + 2) == "null" => texts.push("!="),
            "not" if texts.last() == Some(&"!=") => {}
            "(" => {
                open.push(texts.len());
                texts.push("(");
            }
            // Only one of the two ways to compare gets brackets for its precedence.
            ")" => match open.pop() {
                Some(start) if is_null_check(&texts[start..]) => texts[start] = "",
                _ => texts.push(")"),
            },
            text => texts.push(text),
        }
    }
    texts.retain(|text| !text.is_empty());
    texts
}

fn is_null_check(texts: &[&str]) -> bool {
    texts.last() == Some(&"null") && !texts.contains(&"&&") && !texts.contains(&"||")
}

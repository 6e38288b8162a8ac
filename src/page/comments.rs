//! `%%These%%` and `<!-- these -->`, which a writer does not mean readers to see.

use super::{Page, Span, Statement, markup};

impl Page {
    /// In order. wikic's own markers and records are not among them.
    pub fn comments(&self) -> impl Iterator<Item = Span> + '_ {
        self.comments_in(0..self.text.len())
    }

    fn comments_in(&self, part: Span) -> impl Iterator<Item = Span> + '_ {
        let literal = self.literal.spans();
        let first = literal.partition_point(|span| span.end <= part.start);
        let touching = literal[first..]
            .iter()
            .take_while(move |span| span.start < part.end);
        touching.filter_map(|span| {
            let text = &self.text[span.clone()];
            if text.starts_with("%%") {
                return Some(span.clone());
            }
            let length = text.strip_prefix("<!--")?.find("-->")?;
            Some(span.start..span.start + "<!--".len() + length + "-->".len())
        })
    }

    pub fn without_comments(&self) -> String {
        let edits = self.comments().map(|span| (span, String::new()));
        markup::spliced(&self.text, edits.collect())
    }

    /// A statement's words, without those that stand in a comment.
    pub fn visible_words(&self, statement: &Statement) -> String {
        let Span { start, end } = statement.span;
        let inside =
            |span: Span| span.start.saturating_sub(start)..span.end.clamp(start, end) - start;
        let edits: Vec<_> = self
            .comments_in(start..end)
            .map(|span| (inside(span), String::new()))
            .collect();
        if edits.is_empty() {
            return statement.words.clone();
        }
        let visible = Page::parse(
            markup::spliced(&self.text[start..end], edits)
                .trim()
                .to_owned(),
        );
        let words: Vec<&str> = visible
            .statements
            .iter()
            .map(|it| it.words.as_str())
            .collect();
        words.join(" ")
    }
}

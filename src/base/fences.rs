//! Follows code fences line by line, in text that a markdown parser would misread: an answer with numbered
//! lines, or a comment.

const MIN_LENGTH: usize = 3;

pub struct Fences {
    marks: &'static [char],
    /// The mark and the length of the fence that is open.
    open: Option<(char, usize)>,
}

impl Fences {
    pub fn of_markdown() -> Self {
        Self {
            marks: &['`', '~'],
            open: None,
        }
    }

    /// For text that may be reStructuredText or plain, where `~~~` underlines a heading.
    pub fn of_backticks() -> Self {
        Self {
            marks: &['`'],
            open: None,
        }
    }

    /// Whether the next line is a fence, or inside one. It must be given every line.
    pub fn is_code(&mut self, line: &str) -> bool {
        let line = line.trim();
        let Some((mark, length)) = self.open else {
            self.open = self.opened_by(line);
            return self.open.is_some();
        };
        if line.len() >= length && line.chars().all(|c| c == mark) {
            self.open = None;
        }
        true
    }

    fn opened_by(&self, line: &str) -> Option<(char, usize)> {
        // A list's item may start with a fence.
        let line = match line.split_once(' ') {
            Some((marker, rest)) if marker.trim_start_matches(char::is_numeric) == "." => rest,
            Some(("-" | "*", rest)) => rest,
            _ => line,
        };
        let mark = *self.marks.iter().find(|&&mark| line.starts_with(mark))?;
        let language = line.trim_start_matches(mark);
        let length = line.len() - language.len();
        (length >= MIN_LENGTH && !language.contains('`')).then_some((mark, length))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prose(mut fences: Fences, text: &str) -> Vec<&str> {
        text.lines().filter(|line| !fences.is_code(line)).collect()
    }

    #[test]
    fn only_its_like_closes_a_fence() {
        for code in [
            "```sh\nx\n```",
            "~~~\n```\nx\n~~~~",
            "````\n```\nx\n```\n````",
            "```\n```sh\n\nx\n```",
            "- ```\n  x\n  ```",
            "1. ```\n   x\n   ```",
        ] {
            let text = format!("a\n{code}\nb");
            assert_eq!(prose(Fences::of_markdown(), &text), ["a", "b"], "{code}");
        }
    }

    #[test]
    fn inline_code_and_an_underline_open_nothing() {
        let text = "```a``` b\nTitle\n~~~~~\nc";
        assert_eq!(prose(Fences::of_backticks(), text).len(), 4);
    }
}

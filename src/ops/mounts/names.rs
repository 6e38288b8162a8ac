//! Puts a mount's name before the references in its answer. What the answer quotes keeps its spelling.

use crate::base::Fences;
use crate::model::Project;

/// No path in an answer is looked for beyond this length.
const MAX_PATH_BYTES: usize = 300;

pub fn qualify(text: &str, name: &str, project: &Project) -> String {
    let mut qualified = String::with_capacity(text.len());
    let mut fences = Fences::of_markdown();
    for line in text.split_inclusive('\n') {
        if fences.is_code(line) || is_numbered(line) {
            qualified += line;
            continue;
        }
        let mut copied = 0;
        for start in reference_starts(line, project) {
            qualified += &format!("{}@{name}/", &line[copied..start]);
            copied = start;
        }
        qualified += &line[copied..];
    }
    qualified
}

/// Each line of a source is shown after its number.
fn is_numbered(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    first_word.parse::<u32>().is_ok()
}

fn reference_starts(line: &str, project: &Project) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut is_code = false;
    let mut previous = ' ';
    let mut reference_end = 0;
    for (at, character) in line.char_indices() {
        is_code ^= character == '`';
        if !is_code && matches!(previous, ' ' | '(') && at >= reference_end {
            let leads_line = matches!(&line[..at], "" | "# ");
            if let Some(length) = reference_length(&line[at..], leads_line, project) {
                starts.push(at);
                reference_end = at + length;
            }
        }
        previous = character;
    }
    starts
}

/// The length of the path or the page's name that `text` starts with. A path may hold spaces and brackets.
fn reference_length(text: &str, leads_line: bool, project: &Project) -> Option<usize> {
    // In a sentence, `architecture` and `LICENSE` are more likely words.
    let first_word = text.split_whitespace().next()?.trim_end_matches('.');
    if !leads_line && !first_word.contains(['/', '.']) {
        return None;
    }
    let text = &text[..text.floor_char_boundary(MAX_PATH_BYTES)];
    let ends_name = |at: usize| {
        let rest = text[at..].trim_start_matches('.');
        rest.is_empty() || rest.starts_with([' ', '\n', '#', ':', ',', ';', ')', '}'])
    };
    let mut ends = (1..=text.len()).filter(|&at| text.is_char_boundary(at) && ends_name(at));
    ends.find(|&at| {
        let path = &text[..at];
        // A page's name stands before its section, its title or a colon.
        let is_page_name = path.contains('/')
            || text[at..].starts_with(['#', ':', '\n'])
            || text[at..].starts_with(" (");
        project.source(path).is_some()
            || project.pages.contains_key(path)
            || (is_page_name
                && project
                    .pages
                    .contains_key(&project.layout.wiki.child(&format!("{path}.md"))))
    })
}

//! What the writer of each kind of page is asked for.

use super::subject::{Shape, Subject};

/// Material of fewer tokens than this makes a short page.
const LITTLE_MATERIAL_TOKENS: usize = 3_000;

const FORM: &str = "\
- Open with two or three sentences on what it is for. Then use `##` headings, short paragraphs, \
numbered steps, and a table for parallel facts. Define each term where it first appears. Give real \
names, defaults, limits and errors, say which file things are in, and give reasons where a comment, \
doc or commit does.
- Copy one real example into a code fence, after a cited sentence that says what it shows.
- Where another page covers something, link to it as [[name|words]], and do not explain it again.
- End with `## Pitfalls`: a list of the few things that would surprise a newcomer.
- End every sentence, list item and table row with a footnote to the least that bears it out, since a \
change there marks it stale. For one step, check, default or value, that is the line: path#Symbol \
\"a few of its exact words\", which covers the conditions around it and the values that it reads. \
For what a function does as a whole, never does, or does in which order, it is path#Symbol. Cite a setting in YAML, \
TOML or JSON as path#key.subkey, \"only X calls this\" as uses:path#Symbol, and \"copy this one\" as \
example:path#Symbol. Cite a commit as git:ID, and several sources with a footnote each. Say only \
what you have read.";

const DIAGRAM: &str = "a ```mermaid fence with a flowchart or sequenceDiagram of at most 12 \
nodes, with a flowchart's labels in quotes. Spell names as the code does, such as `Type.method()`: \
they are checked";

pub fn for_page(subject: &Subject, target: &str, material_tokens: usize) -> String {
    let topic = &subject.topic;
    let length = if material_tokens < LITTLE_MATERIAL_TOKENS || subject.section.is_some() {
        "at most 350 words"
    } else if subject.shape == Shape::Playbook {
        "as few words as its steps need, at most 600"
    } else {
        "500 to 800 words"
    };
    let mut request = format!(
        "Explain \"{}\" to a new colleague, in {length}, for the page {target}. ",
        topic.title
    );
    if !topic.question.is_empty() {
        request += &format!("The plan asks: {}", topic.question);
    }
    let form = if subject.section.is_some() {
        FORM.replace("`##", "`###")
    } else {
        FORM.to_owned()
    };
    format!(
        "{}\n- {}\n{form}",
        request.trim_end(),
        contents(subject.shape)
    )
}

pub fn for_diagram(target: &str, reason: &str) -> String {
    format!(
        "Redraw the diagram of {target}. It is stale: {reason}. Change only what is no longer \
         true, and keep it {DIAGRAM}."
    )
}

fn contents(shape: Shape) -> String {
    match shape {
        Shape::Overview => "Say what the project is, whom it is for and what it leaves to others; \
            how it is installed and first used; the terms that all other pages use; and which \
            page to read for what."
            .to_owned(),
        Shape::Architecture => format!(
            "Say what the main parts are and what each owns, how a typical request or run passes \
             through them, where state lives, why they are split so, and what must hold across \
             them. Draw the parts in {DIAGRAM}."
        ),
        Shape::Flow => format!(
            "Follow it from what sets it off to its effect, in numbered steps: what each function \
             decides, and what it hands on. Then say what happens when a step fails. Draw it in \
             {DIAGRAM}."
        ),
        Shape::Development => "Say what must be installed, and how to set up, run, test (all \
            tests, and one), lint and debug it, with the exact commands; how the tests are laid \
            out; and what CI requires."
            .to_owned(),
        Shape::Patterns => "Give the conventions that a change here must follow, each with an \
            example to copy, and how they came about where a commit says so."
            .to_owned(),
        Shape::Playbook => "Give numbered steps: each file and definition to touch in today's \
            code, in order, then the tests and docs, and how to check the result. Name the commit \
            to learn from."
            .to_owned(),
        Shape::Concept | Shape::Plan | Shape::Diagram => format!(
            "Say what problem it solves, its main types and functions, how it works, how it is \
             configured or extended, what must hold, and how it fails. If work passes through \
             several steps, draw them in {DIAGRAM}."
        ),
    }
}

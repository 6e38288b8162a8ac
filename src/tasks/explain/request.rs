//! What the writer of each kind of page is asked for.

use super::subject::{Shape, Subject};

/// Material of fewer tokens than this makes a short page.
const LITTLE_MATERIAL_TOKENS: usize = 3_000;

const STYLE: &str = "\
Your reader programs well, but has never seen this project and may have read no other page. Write \
as you would explain it aloud, and explain the main things well rather than listing all you know.
- Open with a paragraph, free of code names, on what this is, the problem that it solves and where \
it fits. Then use `##` headings, and start each section with its point before any detail.
- Write connected prose in full sentences that say who does what, and why: give the reason wherever \
the code, a comment, a doc or a commit shows it. Not \"Exhausted budget trips the breaker\", but \
\"After three failed tries the client stops calling that host for a minute, so that a server in \
trouble can recover\".
- Say what a term of this project or an abbreviation means before you rely on it, and keep to one \
word for one thing. Coin no shorthand, and pack no sentence with semicolons or strings of nouns.
- Say in plain words what happens, then name the function and its file. Give real defaults, limits \
and errors. Use a table only for values to look up, after a sentence that says what it holds.
- Copy one real example into a code fence, after a cited sentence that says what to see in it.
- Where another page covers something, say in a few words what it is, and link as [[name|words]].
- End with `## Pitfalls`: three to five list items, each with a short bold warning, and then why it \
is so and what to do.";

const CITING: &str = "\
- End each sentence and table row with one footnote. A list item has one at its very end, which must \
bear out all its sentences, so give a step two or three on one function. Add a second only if one \
source is not enough. Cite the least that is, since a change there marks it stale. For one step, check, default or \
value, that is path#Symbol \"a few exact words of the line\", which covers the conditions around \
it and the constants that it reads. For what rests on several lines of a function, it is \
path#Symbol. Cite a setting in YAML, TOML or JSON as path#key.subkey, \"only X calls this\" as \
uses:path#Symbol, \"copy this one\" as example:path#Symbol, and a commit as git:ID. Say only what \
you have read.
- Docs are often wrong. Take behaviour, defaults, paths and limits from the code, reading it if need \
be. Cite a doc, by a quote, only for aims, reasons and commands, and a commit only for the past. Say \
\"always\" or \"only\" only where you saw every case.";

const DIAGRAM: &str = "a ```mermaid fence with a flowchart or sequenceDiagram of at most 10 \
nodes, which shows the parties or the decisions. Label it in plain words, a flowchart in quotes. \
Spell any name of code as the code does, such as `Type.method()`: those are checked";

pub fn for_page(subject: &Subject, target: &str, material_tokens: usize) -> String {
    let topic = &subject.topic;
    let length = if material_tokens < LITTLE_MATERIAL_TOKENS || subject.section.is_some() {
        "at most 400 words"
    } else if subject.shape == Shape::Playbook {
        "as few words as its steps need, at most 650"
    } else {
        "650 to 900 words, footnotes not counted"
    };
    let mut request = format!(
        "Explain \"{}\" to a new colleague in plain, connected prose, in {length}, for the page {target}. ",
        topic.title
    );
    if !topic.question.is_empty() {
        request += &format!("The plan asks: {}", topic.question);
    }
    let style = if subject.section.is_some() {
        STYLE.replace("`##", "`###")
    } else {
        STYLE.to_owned()
    };
    let contents = contents(subject.shape);
    format!("{}\n{contents}\n{style}\n{CITING}", request.trim_end())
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
            how it works, in a paragraph; how it is installed and first used; under `## Terms`, \
            the words that the other pages will use, as a list; and which page to read for what."
            .to_owned(),
        Shape::Architecture => format!(
            "Say what the main parts are and what each owns, how a typical request or run passes \
             through them, where state lives, why they are split so, and what must hold across \
             them. Draw the parts in {DIAGRAM}."
        ),
        Shape::Flow => format!(
            "Tell it in outline, and then follow it from what sets it off to its effect in numbered \
             steps, each with a short bold title, what is done and why. Then say what happens when \
             a step fails. Draw it in {DIAGRAM}."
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

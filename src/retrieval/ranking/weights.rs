//! The weight of every signal of the ranking. Each signal is scaled to at most 1 before it is weighted.

use crate::model::Role;

pub struct Weights {
    /// Two adjacent words of the question that are one identifier.
    pub joined: f64,
    /// The words of a report's first line.
    pub headline: f64,
    /// The best passage has weight 1; these are for the next few, and for the file as a whole.
    pub further_passages: f64,
    pub file: f64,
    /// How much of the question the best passage has at all.
    pub coverage: f64,
    /// The question's terms in the path or title.
    pub title: f64,
    /// The share of the file's name that the question says.
    pub file_name: f64,
    /// The question names something that the file defines, or the file's path.
    pub definition: f64,
    pub mention: f64,
    /// One of the best hits uses the file, or is used by it.
    pub used: f64,
    pub uses: f64,
    /// A definition's name and summary say the whole question; or, for "how do I", a heading does.
    pub described: f64,
    /// The share of its score that a file loses if it has no function with a body; if it only declares; and if it
    /// is for another operating system.
    pub no_logic: f64,
    pub declarations: f64,
    pub other_system: f64,
    /// Terms of the best passages, added to a question about prose.
    pub feedback: f64,
}

pub const WEIGHTS: Weights = Weights {
    joined: 0.8,
    headline: 3.0,
    further_passages: 0.7,
    file: 0.6,
    coverage: 1.0,
    title: 1.1,
    file_name: 0.8,
    definition: 0.25,
    mention: 0.4,
    used: 0.25,
    uses: 0.25,
    described: 1.0,
    no_logic: 0.3,
    declarations: 0.5,
    other_system: 0.35,
    feedback: 0.4,
};

/// For a question that asks why, or what breaks. A remark's score is the share of the question that it says.
pub struct ReasonWeights {
    /// A term in the name of its definition, and in the lines around it, against one in the remark.
    pub name: f64,
    pub near: f64,
    /// It has a word of cause, or of failure.
    pub cue: f64,
    /// The power of its file's score.
    pub file: f64,
    /// What a source with no remark keeps of its score.
    pub without: f64,
    /// A remark with less than this share of the best one's score is not shown.
    pub least: f64,
    /// It stands in a test.
    pub test: f64,
}

pub const REASONS: ReasonWeights = ReasonWeights {
    name: 0.8,
    near: 0.5,
    cue: 0.25,
    file: 0.3,
    without: 0.75,
    least: 0.65,
    test: 0.7,
};

/// A page with a fresh, cited statement that answers the question.
pub const ANSWERING_STATEMENT: f64 = 2.5;
/// How much of the question such a statement says.
pub const ANSWERING_SHARE: f64 = 0.6;
/// A part of a file's name that only begins a word of the question, against one that is the word.
pub const SHORTENED_WORD: f64 = 0.7;
/// A field that the question names, against any other definition.
pub const NAMED_FIELD: f64 = 0.4;
/// A path that the question gives, against a message that it quotes.
pub const NAMED_PATH: f64 = 0.8;
/// Among the lines to show of a hit, what a term keeps of its worth each time that it is shown.
pub const REPEATED_TERM: f64 = 0.75;
/// The same in prose, where a second sentence with the same words seldom says more.
pub const REPEATED_WORD: f64 = 0.4;
/// A hit with less than this share of the best score gets only a line.
pub const DETAILED_SHARE: f64 = 0.6;
/// A hit with less than this share of the best score is padding.
pub const LEAST_SHARE: f64 = 0.12;

/// What a file's role leaves of its score, unless the question asks for that role.
pub fn of_role(role: Role) -> f64 {
    match role {
        Role::Code | Role::Document => 1.0,
        Role::Docs => 0.5,
        Role::Other | Role::Example => 0.4,
        Role::Test => 0.35,
    }
}
